//! Runs the text tests in the repository's `tests` folder.

use std::process::Command;

fn passes(folder: &str, engine: &str) {
    let path = format!("{}/../../tests/{folder}", env!("CARGO_MANIFEST_DIR"));
    let done = Command::new(env!("CARGO_BIN_EXE_terrace")).args(["test", &path, "--engine", engine]).output().unwrap();
    assert!(done.status.success(), "{}", String::from_utf8_lossy(&done.stderr));
}

#[test]
fn every_file_passes() {
    passes("", "wasm");
}

#[test]
fn programs_run_natively() {
    passes("run", "native");
    passes("tirx", "native");
}

#[test]
fn programs_run_on_the_interpreter() {
    passes("run", "interp");
    passes("tirx", "interp");
}
