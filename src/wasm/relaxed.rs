//! The dot product of bytes from relaxed SIMD, where the engine has it.
//!
//! An engine without that instruction refuses any module that holds it. So the one loop that uses it is a module of
//! its own, assembled here, which works on this module's memory.

use js_sys::{Object, Reflect, Uint8Array, WebAssembly};
use wasm_bindgen::prelude::*;

use crate::kernels::byte_matmul::{Quad, Tiling};

/// A tile's sums, with one line of the panel and one quad, fit in x86's 16 registers.
const ROWS: u8 = 4;
const VECTORS: u8 = 2;

#[wasm_bindgen]
extern "C" {
    type Exports;

    /// Addresses and lengths are in bytes. `depth` is the length of a row.
    #[wasm_bindgen(method)]
    fn multiply(this: &Exports, rows: usize, depth: usize, panel: usize, sums: usize, sums_end: usize);
}

thread_local! {
    static EXPORTS: Option<Exports> = instantiate().ok();
}

/// Whether activations are signed is up to the processor, so both are offered, and tried.
pub fn offer() {
    if EXPORTS.with(Option::is_some) {
        for signed in [false, true] {
            Tiling { height: ROWS.into(), width: 4 * usize::from(VECTORS), signed, multiply }.offer();
        }
    }
}

fn multiply(rows: &[Quad], panel: &[Quad], sums: &mut [i32]) {
    let depth = panel.len() / usize::from(VECTORS);
    let [rows, panel] = [rows, panel].map(|quads| quads.as_ptr().expose_provenance());
    let (start, length) = (sums.as_mut_ptr().expose_provenance(), size_of_val(sums));
    EXPORTS
        .with(|exports| exports.iter().for_each(|it| it.multiply(rows, depth, panel, start, start + length)));
}

fn instantiate() -> Result<Exports, JsValue> {
    let (imports, host) = (Object::new(), Object::new());
    Reflect::set(&host, &"memory".into(), &wasm_bindgen::memory())?;
    Reflect::set(&imports, &"host".into(), &host)?;
    let module = WebAssembly::Module::new(&Uint8Array::from(&module()[..]))?;
    Ok(WebAssembly::Instance::new(&module, &imports)?.exports().unchecked_into())
}

// The binary format's codes.
const I32: u8 = 0x7f;
const V128: u8 = 0x7b;
const GET: u8 = 0x20;
const SET: u8 = 0x21;
const TEE: u8 = 0x22;
const ADD: u8 = 0x6a;
const MULTIPLY: u8 = 0x6c;
const END: u8 = 0x0b;
const LOOP: [u8; 2] = [0x03, 0x40];
/// `i32.lt_u`, then `br_if 0`.
const REPEAT_IF_LESS: [u8; 3] = [0x49, 0x0d, 0];
const SPLAT: [u8; 2] = [0xfd, 0x11];
/// Each of these three has its alignment, and is followed by an offset under 128.
const LOAD: [u8; 3] = [0xfd, 0x00, 0];
const LOAD_32_SPLAT: [u8; 3] = [0xfd, 0x09, 0];
const STORE: [u8; 3] = [0xfd, 0x0b, 0];
/// `i32x4.relaxed_dot_i8x16_i7x16_add_s`.
const DOT_ADD: [u8; 3] = [0xfd, 0x93, 0x02];

/// `i32.const`, for a number under 256.
fn number(value: u8) -> [u8; 3] {
    [0x41, value | 0x80, value >> 7]
}

/// The bytes, after their length.
fn sized(bytes: &[u8]) -> Vec<u8> {
    [&[bytes.len() as u8 | 0x80, (bytes.len() >> 7) as u8], bytes].concat()
}

fn module() -> Vec<u8> {
    let sections: [(u8, &[u8]); 5] = [
        (1, &[1, 0x60, 5, I32, I32, I32, I32, I32, 0]),
        (2, b"\x01\x04host\x06memory\x02\0\0"),
        (3, &[1, 0]),
        (7, b"\x01\x08multiply\0\0"),
        (10, &[&[1], &sized(&function())[..]].concat()),
    ];
    let mut module = b"\0asm\x01\0\0\0".to_vec();
    for (id, contents) in sections {
        module.push(id);
        module.extend(sized(contents));
    }
    module
}

fn function() -> Vec<u8> {
    // Five parameters, then the locals.
    let [rows, depth, panel, sums, sums_end, line, row_end, left, right] = [0, 1, 2, 3, 4, 5, 6, 7, 8];
    let (first_sum, tile) = (right + VECTORS, ROWS * VECTORS);
    let mut code = vec![2, 2, I32, 1 + VECTORS + tile, V128];
    let mut emit = |parts: &[&[u8]]| code.extend(parts.concat());

    // For each tile.
    emit(&[&LOOP, &[GET, panel, SET, line], &[GET, rows, GET, depth, ADD, SET, row_end]]);
    for sum in 0..tile {
        emit(&[&number(0), &SPLAT, &[SET, first_sum + sum]]);
    }
    // For each quad of its rows.
    emit(&[&LOOP]);
    for vector in 0..VECTORS {
        emit(&[&[GET, line], &LOAD, &[16 * vector, SET, right + vector]]);
    }
    for row in 0..ROWS {
        emit(&[&[GET, rows, GET, depth], &number(row), &[MULTIPLY, ADD], &LOAD_32_SPLAT, &[0, SET, left]]);
        for vector in 0..VECTORS {
            let sum = first_sum + row * VECTORS + vector;
            emit(&[&[GET, right + vector, GET, left, GET, sum], &DOT_ADD, &[SET, sum]]);
        }
    }
    emit(&[&[GET, line], &number(16 * VECTORS), &[ADD, SET, line]]);
    emit(&[&[GET, rows], &number(4), &[ADD, TEE, rows, GET, row_end], &REPEAT_IF_LESS, &[END]]);

    for sum in 0..tile {
        emit(&[&[GET, sums, GET, first_sum + sum], &STORE, &[16 * sum]]);
    }
    emit(&[&[GET, rows, GET, depth], &number(ROWS - 1), &[MULTIPLY, ADD, SET, rows]]);
    emit(&[&[GET, sums], &number(16 * tile), &[ADD, TEE, sums, GET, sums_end], &REPEAT_IF_LESS, &[END, END]]);
    code
}
