//! A WebAssembly module, instantiated on wasmtime.

use std::sync::{Arc, LazyLock};

use terrace_host::{CLOCK, Import, Machine, Manifest};
use terrace_ir::{Diagnostic, Result};
use wasmtime::{Config, Engine, Instance, Linker, Memory, Module, Store};

use crate::{STACK_BYTES, Sink};

static ENGINE: LazyLock<wasmtime::Result<Engine>> = LazyLock::new(|| {
    let mut config = Config::new();
    config.max_wasm_stack(STACK_BYTES / 2).async_stack_size(STACK_BYTES);
    // A kernel records its own traps and is instantiated once, so tables for backtraces and an image of its memory
    // would only slow its compiling. Windows cannot do without unwinding tables.
    config.generate_address_map(false).debug_symbols(false).native_unwind_info(cfg!(windows)).memory_init_cow(false);
    Engine::new(&config)
});

/// A kernel in a sandbox.
pub struct WasmMachine {
    store: Store<()>,
    instance: Instance,
    memory: Memory,
    heap_start: u64,
}

impl WasmMachine {
    /// Compiles and instantiates a module that Terrace emitted with `manifest`.
    pub fn new(bytes: &[u8], manifest: &Arc<Manifest>, sink: &Sink) -> Result<Self> {
        Self::instantiate(bytes, manifest, sink)
            .map_err(|error| Diagnostic::error(format_args!("wasmtime cannot load the kernel: {error:#}")))
    }

    fn instantiate(bytes: &[u8], manifest: &Arc<Manifest>, sink: &Sink) -> wasmtime::Result<Self> {
        let engine = ENGINE.as_ref().map_err(|error| wasmtime::Error::msg(error.to_string()))?;
        let (mut store, mut linker) = (Store::new(engine, ()), Linker::new(engine));
        for import in Import::ALL {
            let (manifest, sink) = (manifest.clone(), sink.clone());
            linker.func_wrap(Import::MODULE, import.name(), move |argument: i64| {
                sink(&import.text(argument, &manifest))
            })?;
        }
        linker.func_wrap(Import::MODULE, CLOCK, crate::seconds)?;
        let instance = linker.instantiate(&mut store, &Module::new(engine, bytes)?)?;
        let heap_start =
            instance.get_global(&mut store, terrace_wasm::HEAP_START).and_then(|global| global.get(&mut store).i32());
        let exports = instance.get_memory(&mut store, terrace_wasm::MEMORY).zip(heap_start);
        let (memory, heap_start) = exports.ok_or_else(|| wasmtime::Error::msg("it is not a module of Terrace's"))?;
        Ok(Self { store, instance, memory, heap_start: heap_start as u64 })
    }
}

impl Machine for WasmMachine {
    fn heap_start(&mut self) -> u64 {
        self.heap_start
    }

    fn grow(&mut self, end: u64) -> u64 {
        let pages = end.div_ceil(self.memory.page_size(&self.store)).saturating_sub(self.memory.size(&self.store));
        // A failure shows in the size that is returned.
        _ = self.memory.grow(&mut self.store, pages);
        self.memory.data_size(&self.store) as u64
    }

    fn write(&mut self, address: u64, bytes: &[u8]) {
        self.memory.data_mut(&mut self.store)[address as usize..][..bytes.len()].copy_from_slice(bytes);
    }

    fn read(&mut self, address: u64, bytes: &mut [u8]) {
        bytes.copy_from_slice(&self.memory.data(&self.store)[address as usize..][..bytes.len()]);
    }

    fn invoke(&mut self, export: &str, context: u64) -> Result<(), String> {
        let function = self.instance.get_typed_func::<u32, ()>(&mut self.store, export);
        function
            .and_then(|function| function.call(&mut self.store, context as u32))
            .map_err(|error| error.root_cause().to_string())
    }
}
