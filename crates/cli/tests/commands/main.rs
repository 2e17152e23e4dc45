//! The commands as a user runs them: files in, files out, messages and exit statuses.

mod scripts;
mod sizes;
mod threads;

use std::process::Command;

use tempfile::TempDir;
use terrace::arrays::{read_npz, write_npz};
use terrace::host::{Array, Element};

const SCALE: &str = r#"// Größe
func.func @scale(%m: memref<?x2xf32>, %by: f32 {terrace.name = "by"}) -> (i64, memref<2xi8>) {
  %c0 = arith.constant 0 : index
  %rows = memref.dim %m, %c0 : memref<?x2xf32>
  affine.parallel (%i, %j) = (0, 0) to (symbol(%rows), 2) {
    %0 = affine.load %m[%i, %j] : memref<?x2xf32>
    %1 = arith.mulf %0, %by : f32
    affine.store %1, %m[%i, %j] : memref<?x2xf32>
  }
  %first = affine.load %m[0, 0] : memref<?x2xf32>
  vector.print %first : f32
  %count = arith.index_cast %rows : index to i64
  %bytes = memref.alloc() : memref<2xi8>
  %byte = arith.constant -1 : i8
  affine.store %byte, %bytes[0] : memref<2xi8>
  affine.store %byte, %bytes[1] : memref<2xi8>
  return %count, %bytes : i64, memref<2xi8>
}
"#;
const SHOWN: &str = "0.5\nresult_0: i64 = 1\nresult_1: 2xi8 = [-1, -1]\narr_0: 1x2xf32 =\n[[0.5, -1.0]]\n";

/// A scratch folder that holds `scale.mlir`.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(TempDir::new().unwrap());
        folder.write("scale.mlir", SCALE);
        folder
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::write(self.0.path().join(name), bytes).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.0.path().join(name)).unwrap()
    }

    /// The exit status, standard output and standard error.
    fn run(&self, program: &str, arguments: &str) -> (i32, String, String) {
        let done = Command::new(program).args(shlex::split(arguments).unwrap()).current_dir(&self.0).output().unwrap();
        (done.status.code().unwrap(), String::from_utf8(done.stdout).unwrap(), String::from_utf8(done.stderr).unwrap())
    }

    fn succeeds(&self, arguments: &str) -> String {
        let (status, output, errors) = self.run(env!("CARGO_BIN_EXE_terrace"), arguments);
        assert_eq!(status, 0, "{errors}");
        output
    }

    /// What a command that succeeds writes to standard error.
    fn reports(&self, arguments: &str) -> String {
        let (status, _, errors) = self.run(env!("CARGO_BIN_EXE_terrace"), arguments);
        assert_eq!(status, 0, "{errors}");
        errors
    }

    fn fails(&self, arguments: &str, expected_status: i32, message: &str) {
        let (status, _, errors) = self.run(env!("CARGO_BIN_EXE_terrace"), arguments);
        assert!(status == expected_status && errors.contains(message), "`{arguments}` gave {status}:\n{errors}");
    }
}

fn floats(text: &str) -> Array {
    Array::parse(text, Element::F32).unwrap()
}

#[test]
fn arrays_go_in_and_come_out_under_their_keys() {
    let folder = Folder::new();
    folder.write("in.npz", write_npz([("by", &floats("2")), ("arr_0", &floats("[[1, 2], [3, 4]]"))]).unwrap());
    for engine in ["wasm", "native", "interp"] {
        assert_eq!(
            folder.succeeds(&format!("run scale.mlir --inputs in.npz --outputs out.npz --engine {engine}")),
            "2\n"
        );
        let outputs: Vec<_> =
            read_npz(&folder.read("out.npz")).unwrap().iter().map(|(key, array)| format!("{key} {array}")).collect();
        assert_eq!(outputs, ["result_0 2", "result_1 [-1, -1]", "arr_0 [[2.0, 4.0],\n [6.0, 8.0]]"]);
    }
}

#[test]
fn a_big_endian_column_major_array_is_read_by_its_indices() {
    let (folder, header) = (Folder::new(), "{'descr': '>f4', 'fortran_order': True, 'shape': (2, 2), }\n");
    let elements = [1.0_f32, 3.0, 2.0, 4.0].map(f32::to_be_bytes).concat();
    folder.write("m.npy", [b"\x93NUMPY\x01\x00", &[header.len() as u8, 0][..], header.as_bytes(), &elements].concat());
    assert!(folder.succeeds("run scale.mlir --arg m.npy --arg 1").ends_with("[[1.0, 2.0],\n [3.0, 4.0]]\n"));
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let folder = Folder::new();
    let windows = format!("\u{FEFF}{}", SCALE.trim_end().replace('\n', "\r\n").replace("  ", "\t"));
    for bytes in [windows.as_bytes().to_vec(), windows.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
        folder.write("größe 2.mlir", bytes);
        assert_eq!(folder.succeeds("run 'größe 2.mlir' --arg '[[1, -2]]' --arg 0.5"), SHOWN);
    }
}

#[test]
fn a_link_runs_as_its_file_does() {
    let folder = Folder::new();
    let link = folder
        .succeeds("share scale.mlir --pipeline lower-affine --arg '[[1, -2]]' --arg 0.5 --base https://example.org/t/");
    assert!(link.starts_with("https://example.org/t/#1."));
    assert_eq!(folder.succeeds(&format!("run '{}'", link.trim())), SHOWN);
    folder.fails(&format!("run '{}'", &link[..link.len() - 9]), 1, "this link is broken");
}

#[test]
fn the_loader_runs_in_node() {
    let folder = Folder::new();
    folder.succeeds("build scale.mlir -o 'my #kernel.mjs'");
    assert!(
        String::from_utf8(folder.read("my #kernel.d.mts")).unwrap().contains("Promise<[bigint, Tensor<Int8Array>]>")
    );
    folder.write(
        "main.mjs",
        r#"import { load } from "./my%20%23kernel.mjs";
        const kernel = await load({ threads: 1 });
        const m = { shape: [1, 2], data: Float32Array.of(9, 1234565, -2).subarray(1) };
        const [count, bytes] = await kernel.scale(m, 1);
        await kernel.scale(m, 2 ** -40);
        console.log(count, bytes.shape, bytes.data, m.data[1] * 2 ** 40);
        const report = (error) => console.log(error.message);
        await kernel.scale({ shape: [1, 2], data: new Float64Array(2) }, 1).catch(report);
        await kernel.scale({ shape: [0, 2], data: new Float32Array(0) }, 1).catch(report);"#,
    );
    let expected = "1.23456e+06\n1.12283e-06\n1n [ 2 ] Int8Array(2) [ -1, -1 ] -2\n\
        arr_0 must be { shape, data } of ?x2xf32, with data a Float32Array\n\
        scale.mlir:10:12: index 0 is out of bounds for a dimension of size 0\n";
    assert_eq!(folder.run("node", "main.mjs"), (0, expected.into(), String::new()));
}

#[test]
fn bench_reports_both_times() {
    let report: serde_json::Value = serde_json::from_str(&Folder::new().succeeds("bench scale.mlir --json")).unwrap();
    assert!(report["compile_ms"].is_f64() && report["median_ms"].is_f64());
}

#[test]
fn test_fails_when_a_check_does_or_nothing_runs() {
    let folder = Folder::new();
    folder.fails("test scale.mlir", 1, "nothing ran");
    folder.write("check.mlir", "// RUN: terrace opt %s | FileCheck %s\n// CHECK: func.func\n");
    folder.fails("test check.mlir", 1, "check.mlir:2");
    folder.write("assert.mlir", "func.func @f() {\n  %0 = arith.constant false\n  cf.assert %0, \"no\"\n  return\n}");
    folder.fails("test assert.mlir", 1, "assert.mlir:3:3: error: no");
}

#[test]
fn bad_input_gets_a_located_message() {
    let folder = Folder::new();
    folder.write("typo.mlir", SCALE.replace("arith.mulf", "arith.mull"));
    folder.write(
        "quad.mlir",
        "func.func @f() {\n  %0 = arith.constant 1.0 : f128\n  vector.print %0 : f128\n  return\n}",
    );
    folder.write("short.npz", write_npz([("arr_0", &floats("[[1, 2]]"))]).unwrap());
    folder.write("kept.mlir", "kept");
    for (arguments, message) in [
        ("opt typo.mlir -o kept.mlir", "typo.mlir:7:10: error: unknown operation `arith.mull`"),
        ("opt missing.mlir", "cannot read missing.mlir"),
        ("opt scale.mlir --canonicalise", "did you mean `canonicalize`?"),
        ("opt scale.mlir --convert-scf-to-std", "an older spelling of `convert-scf-to-cf`"),
        ("opt scale.mlir --canonicalize=top-down=3", "`top-down` must be `true` or `false`"),
        ("run scale.mlir --pipeline 'cse, cse{deep}'", "<pipeline>:1:10: error: `cse` has no option `deep`"),
        ("run scale.mlir --entry main", "there is no function `@main` to run, only `@scale`"),
        ("run scale.mlir --arg '[1, 2]' --arg 1", "`arr_0` of `@scale` must be ?x2xf32, not 2xf32"),
        ("run scale.mlir --inputs short.npz", "short.npz: there is no array `by`"),
        ("run scale.mlir --inputs scale.mlir", "cannot read scale.mlir"),
        ("run quad.mlir", "quad.mlir:2:8: error: `arith.constant` cannot be run on values of type `f128`"),
    ] {
        folder.fails(arguments, 1, message);
    }
    assert_eq!(folder.read("kept.mlir"), b"kept");
    folder.fails("run scale.mlir --engine gpu", 2, "wasm, native, interp");
    folder.fails("build scale.mlir -o scale.txt", 2, ".wasm or .mjs");
}

#[test]
fn the_loader_passes_tensors_halves_and_complex_numbers() {
    let folder = Folder::new();
    // Each line ends in a bare carriage return, which also ends the comment.
    let source = "// Doubles and squares.
        func.func @main(%h: tensor<?xf16>, %z: complex<f32>) -> (tensor<?xf16>, complex<f32>) {
          %0 = arith.addf %h, %h : tensor<?xf16>
          %1 = complex.mul %z, %z : complex<f32>
          return %0, %1 : tensor<?xf16>, complex<f32>
        }";
    folder.write("mixed.mlir", source.replace('\n', "\r"));
    folder.succeeds("build mixed.mlir -o mixed.mjs");
    folder.write(
        "main.mjs",
        r#"import { load } from "./mixed.mjs";
        const halves = { shape: [2], data: Uint16Array.of(0x3c00, 0x4000) };
        const [doubled, square] = await (await load()).main(halves, { shape: [], data: Float32Array.of(1, 2) });
        console.log([...doubled.data, ...halves.data].map((bits) => bits.toString(16)).join(), square.data.join());"#,
    );
    assert_eq!(folder.run("node", "main.mjs"), (0, "4000,4400,3c00,4000 -3,4\n".into(), String::new()));
}
