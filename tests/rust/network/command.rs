//! `likeness model`, run from a folder that has no model.

use std::path::Path;
use std::process::Command;

use super::model_file;

/// The exit status, and all that was printed.
fn run(home: &Path, arguments: &[&str]) -> (i32, String) {
    let mut command = Command::new(home.join("likeness"));
    let output = command.env_clear().env("HOME", home).current_dir(home).args(arguments).output().unwrap();
    (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

fn fresh_home() -> tempfile::TempDir {
    let home = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    std::fs::hard_link(env!("CARGO_BIN_EXE_likeness"), home.path().join("likeness")).unwrap();
    home
}

#[test]
fn a_missing_model_is_found_after_the_step_that_the_message_gives() {
    let Some(packed) = model_file() else { return };
    let home = fresh_home();
    let (status, message) = run(home.path(), &["model", "path"]);
    assert!(status == 1 && message.contains("likeness model install model.safetensors"), "{message}");

    let published = Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("dinov2-small.safetensors");
    let (status, installed) = run(home.path(), &["model", "install", published.to_str().unwrap()]);
    assert_eq!(status, 0, "{installed}");
    assert_eq!(run(home.path(), &["model", "path"]), (0, installed.clone()));
    assert!(std::fs::read(installed.trim()).unwrap() == std::fs::read(packed).unwrap());
}

#[test]
fn a_bad_file_is_named_and_replaces_nothing() {
    let home = fresh_home();
    std::fs::write(home.path().join("download"), "<html>Not found</html>").unwrap();
    std::fs::write(home.path().join("kept"), "earlier").unwrap();
    for arguments in
        [&["model", "install", "download", "--out", "kept"][..], &["model", "path", "--model", "download"]]
    {
        let (status, message) = run(home.path(), arguments);
        assert!(status == 1 && message.contains("download: the model file"), "{message}");
    }
    assert_eq!(std::fs::read(home.path().join("kept")).unwrap(), b"earlier");
}
