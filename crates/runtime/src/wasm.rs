//! A WebAssembly module, instantiated on wasmtime.

use std::cell::UnsafeCell;
use std::sync::{Arc, LazyLock};

use terrace_host::threads::{DISMISS, HELP};
use terrace_host::{CLOCK, Import, Machine, Manifest};
use terrace_ir::{Diagnostic, Result};
use terrace_wasm::{HEAP_START, MEMORY};
use wasmtime::{Config, Engine, Extern, Instance, Linker, Module, SharedMemory, Store};

use crate::helpers::Helpers;
use crate::{STACK_BYTES, Sink};

static ENGINE: LazyLock<wasmtime::Result<Engine>> = LazyLock::new(|| {
    let mut config = Config::new();
    config.max_wasm_stack(STACK_BYTES / 2).async_stack_size(STACK_BYTES).shared_memory(true);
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
    /// What a helper instantiates.
    template: Arc<(Linker<()>, Module)>,
    helpers: Helpers,
}

enum Memory {
    Own(wasmtime::Memory),
    Shared(SharedMemory),
}

impl WasmMachine {
    /// Compiles and instantiates a module that Terrace emitted with `manifest`. If it imports a shared memory,
    /// it runs on up to `threads` threads.
    pub fn new(bytes: &[u8], manifest: &Arc<Manifest>, sink: &Sink, threads: usize) -> Result<Self> {
        Self::instantiate(bytes, manifest, sink, threads)
            .map_err(|error| Diagnostic::error(format_args!("wasmtime cannot load the kernel: {error:#}")))
    }

    fn instantiate(bytes: &[u8], manifest: &Arc<Manifest>, sink: &Sink, threads: usize) -> wasmtime::Result<Self> {
        let engine = ENGINE.as_ref().map_err(|error| wasmtime::Error::msg(error.to_string()))?;
        let (mut store, mut linker, module) =
            (Store::new(engine, ()), Linker::new(engine), Module::new(engine, bytes)?);
        for import in Import::ALL {
            let (manifest, sink) = (manifest.clone(), sink.clone());
            linker.func_wrap(Import::MODULE, import.name(), move |argument: i64| {
                sink(&import.text(argument, &manifest))
            })?;
        }
        linker.func_wrap(Import::MODULE, CLOCK, crate::seconds)?;
        if let Some(ty) = module.imports().find_map(|import| import.ty().memory().cloned()) {
            linker.define(&store, Import::MODULE, MEMORY, SharedMemory::new(engine, ty)?)?;
        }
        let instance = linker.instantiate(&mut store, &module)?;
        let heap_start = instance.get_global(&mut store, HEAP_START).and_then(|global| global.get(&mut store).i32());
        let (memory, heap_start, threads) = match (instance.get_export(&mut store, MEMORY), heap_start) {
            (Some(Extern::Memory(own)), Some(start)) => (Memory::Own(own), start as u64, 1),
            (Some(Extern::SharedMemory(shared)), Some(start)) => (Memory::Shared(shared), start as u64, threads),
            _ => return Err(wasmtime::Error::msg("it is not a module of Terrace's")),
        };
        let (template, helpers) = (Arc::new((linker, module)), Helpers::new(threads));
        Ok(Self { store, instance, memory, heap_start, template, helpers })
    }
}

/// Works on shared loops, in an instance of its own, until it is dismissed.
fn help((linker, module): &(Linker<()>, Module), number: u32) -> wasmtime::Result<()> {
    let mut store = Store::new(module.engine(), ());
    let instance = linker.instantiate(&mut store, module)?;
    let outcome = instance.get_typed_func::<(u32, u32), i32>(&mut store, HELP)?.call(&mut store, (number, 0));
    outcome.map(drop).or_else(|_| dismiss(instance, &mut store))
}

fn dismiss(instance: Instance, store: &mut Store<()>) -> wasmtime::Result<()> {
    instance.get_typed_func::<(u32, u32), ()>(&mut *store, DISMISS)?.call(store, (1, 0))
}

impl Machine for WasmMachine {
    fn heap_start(&mut self) -> u64 {
        self.heap_start
    }

    fn grow(&mut self, end: u64) -> u64 {
        // A failure shows in the size that is returned.
        match &self.memory {
            Memory::Own(own) => {
                let pages = end.div_ceil(own.page_size(&self.store)).saturating_sub(own.size(&self.store));
                _ = own.grow(&mut self.store, pages);
                own.data_size(&self.store) as u64
            }
            Memory::Shared(shared) => {
                _ = shared.grow(end.div_ceil(shared.page_size()).saturating_sub(shared.size()));
                shared.data_size() as u64
            }
        }
    }

    #[expect(unsafe_code, reason = "it writes to shared memory")]
    fn write(&mut self, address: u64, bytes: &[u8]) {
        match &self.memory {
            Memory::Own(own) => own.data_mut(&mut self.store)[address as usize..][..bytes.len()].copy_from_slice(bytes),
            Memory::Shared(shared) => {
                let cells = UnsafeCell::raw_get(shared.data()[address as usize..][..bytes.len()].as_ptr());
                // SAFETY: the range is in bounds, and between calls the helpers only look at the scheduler's record.
                unsafe { cells.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) }
            }
        }
    }

    #[expect(unsafe_code, reason = "it reads shared memory")]
    fn read(&mut self, address: u64, bytes: &mut [u8]) {
        match &self.memory {
            Memory::Own(own) => bytes.copy_from_slice(&own.data(&self.store)[address as usize..][..bytes.len()]),
            Memory::Shared(shared) => {
                let cells = UnsafeCell::raw_get(shared.data()[address as usize..][..bytes.len()].as_ptr());
                // SAFETY: as in `write`.
                unsafe { cells.copy_to_nonoverlapping(bytes.as_mut_ptr(), bytes.len()) }
            }
        }
    }

    fn helpers(&mut self) -> usize {
        let template = self.template.clone();
        // A helper that cannot start is not missed.
        self.helpers.start(move |number| _ = help(&template, number))
    }

    fn invoke(&mut self, export: &str, context: u64) -> Result<(), String> {
        let function = self.instance.get_typed_func::<u32, ()>(&mut self.store, export);
        function
            .and_then(|function| function.call(&mut self.store, context as u32))
            .map_err(|error| error.root_cause().to_string())
    }
}

impl Drop for WasmMachine {
    fn drop(&mut self) {
        if self.helpers.threads().next().is_some() {
            // The machine's own instance runs no code that could fail here.
            _ = dismiss(self.instance, &mut self.store);
        }
    }
}
