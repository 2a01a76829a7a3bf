//! Lets one pass of a network use the cores that other passes leave idle.
//!
//! Helpers are scoped threads rather than a pool's tasks: a pool's worker that waits for its helpers would take up
//! another image meanwhile, while it holds this one's memory and locks.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// The multiplications that make it worth starting a thread: about a quarter of a millisecond's.
const WORTH_A_THREAD: u64 = 40_000_000;

static LIMIT: AtomicUsize = AtomicUsize::new(1);
/// The threads that are in a pass, or helping with one.
static BUSY: AtomicUsize = AtomicUsize::new(0);

/// Lets the networks start threads, for as long as fewer than `count` are running them. This never changes a result.
/// By default they start none, and in WebAssembly they cannot.
pub fn set_threads(count: usize) {
    LIMIT.store(count, Relaxed);
}

/// Counts one thread as busy, until it is dropped.
pub struct Busy(());

impl Busy {
    pub fn now() -> Self {
        BUSY.fetch_add(1, Relaxed);
        Self(())
    }

    fn if_idle() -> Option<Self> {
        let one_more = |busy| (busy < LIMIT.load(Relaxed)).then_some(busy + 1);
        BUSY.fetch_update(Relaxed, Relaxed, one_more).ok().map(|_| Self(()))
    }
}

impl Drop for Busy {
    fn drop(&mut self) {
        BUSY.fetch_sub(1, Relaxed);
    }
}

/// Does `work` on each task, here and on idle cores. `cost` is about the multiplications of all the tasks.
pub fn spread<T: Send>(tasks: Vec<T>, cost: u64, work: impl Fn(T) + Sync) {
    let threads = (cost / WORTH_A_THREAD).min(tasks.len() as u64);
    if cfg!(target_arch = "wasm32") || threads < 2 {
        return tasks.into_iter().for_each(work);
    }
    let tasks = Mutex::new(tasks.into_iter());
    let next = || tasks.lock().expect("taking a task cannot panic").next();
    let drain = || std::iter::from_fn(next).for_each(&work);
    std::thread::scope(|scope| {
        for busy in (1..threads).map_while(|_| Busy::if_idle()) {
            // If the system refuses a thread, the others do its share.
            drop(std::thread::Builder::new().spawn_scoped(scope, move || {
                drain();
                drop(busy);
            }));
        }
        drain();
    });
}
