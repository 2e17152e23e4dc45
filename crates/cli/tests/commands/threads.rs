//! Helpers take part in a shared loop, and let the process end.

use std::sync::Arc;

use terrace::{Engine, Kernel, Module, Source};

use crate::Folder;

const TAKERS: &str = include_str!("../../../../tests/run/takers.mlir");

#[test]
fn every_thread_takes_part_on_each_compiling_engine() {
    let ctx = terrace::context();
    for engine in [Engine::Wasm, Engine::Native] {
        let module = Module::parse(&ctx, Source::new("takers.mlir", TAKERS)).unwrap();
        let mut kernel = Kernel::compile_with_threads(module, None, engine, Arc::new(|_| {}), 3).unwrap();
        let mut inputs = kernel.signature().generate(0).unwrap();
        let (first, mut results, mut seen) = (kernel.call(&inputs).unwrap(), Vec::new(), [false; 3]);
        for turn in 0.. {
            kernel.call_in_place(&mut inputs, &mut results).unwrap();
            assert_eq!(results[1], first.results[1]);
            (0..64).for_each(|position| seen[results[0].bits(position) as usize] = true);
            if seen == [true; 3] {
                break;
            }
            assert!(turn < 20_000, "only these threads took part: {seen:?}");
        }
    }
}

/// What a script prints in Node, with the loader `kernel.mjs` and the function `takers` at hand.
fn in_node(flags: &str, script: &str) -> String {
    let folder = Folder::new();
    folder.write("takers.mlir", TAKERS);
    folder.succeeds("build takers.mlir -o kernel.mjs");
    folder.write("threads.mjs", include_str!("threads.mjs"));
    folder.write("main.mjs", format!("import {{ takers }} from './threads.mjs';\n{script}"));
    let (status, output, errors) = folder.run("node", &format!("{flags} main.mjs"));
    assert_eq!((status, &*errors), (0, ""));
    output
}

#[test]
fn kernels_in_node_share_one_pool() {
    let script = "let workers = 0;
        process.on('worker', () => workers++);
        for (const threads of [1, 3, 2]) console.log(await takers('./kernel.mjs', threads, threads));
        console.log(await takers('./kernel.mjs?another', 3, 3), workers);
        await takers('./kernel.mjs', 0, 0).catch((error) => console.log(error.message));";
    assert_eq!(
        in_node("", script),
        "0,0\n012,012\n01,01\n012,012 2\nthreads must be a whole number from 1 up, not 0\n"
    );
}

#[test]
fn workers_end_once_their_kernels_are_collected() {
    let script = "let workers = 0;
        process.on('worker', (worker) => (workers++, worker.on('exit', () => workers--)));
        for (const round of [1, 2]) {
          console.log(await takers('./kernel.mjs', 2, 2), workers);
          while (workers > 0) await new Promise((resume) => setTimeout(resume, 10, gc()));
        }";
    assert_eq!(in_node("--expose-gc", script), "01,01 1\n01,01 1\n");
}
