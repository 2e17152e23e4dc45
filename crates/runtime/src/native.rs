//! A module compiled to this machine's code by Cranelift.
//!
//! There is no sandbox: the checks that lowering adds are what keeps a kernel within its buffers.

use std::cell::RefCell;
use std::sync::Arc;
use std::thread::Thread;

use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{FuncId, Module};
use memmap2::{MmapMut, MmapOptions};
use terrace_host::layout::export_name;
use terrace_host::threads::{DISMISS, HELP, NOTIFY, WAIT};
use terrace_host::{CLOCK, Import, Machine, Manifest};
use terrace_ir::{Diagnostic, HashMap, Ir, Operation, Result};

use crate::Sink;
use crate::gemm::{dgemm, sgemm};
use crate::helpers::Helpers;

/// As much as WebAssembly can address. Only the pages that are touched cost anything.
const MEMORY_BYTES: usize = 1 << 32;

thread_local! {
    /// Where the kernel that this thread is running prints.
    static OUTPUT: RefCell<Option<(Arc<Manifest>, Sink)>> = const { RefCell::new(None) };
    /// The helpers of that kernel.
    static HELPERS: RefCell<Vec<Thread>> = const { RefCell::new(Vec::new()) };
}

/// A kernel in this process.
pub struct NativeMachine {
    /// Only `None` while it is being dropped.
    code: Option<JITModule>,
    entries: HashMap<String, FuncId>,
    /// [`HELP`] and [`DISMISS`], and the threads that call the first, if it has shared loops.
    scheduler: Option<([FuncId; 2], Helpers)>,
    memory: MmapMut,
    output: (Arc<Manifest>, Sink),
}

impl NativeMachine {
    /// Compiles a module that is in machine form with 64-bit addresses, to run on up to `threads` threads.
    pub fn new(ir: &Ir, module: Operation, manifest: &Arc<Manifest>, sink: &Sink, threads: usize) -> Result<Self> {
        let failed = |error: &dyn std::fmt::Display| Diagnostic::error(format_args!("cannot run natively: {error}"));
        let isa = cranelift_native::builder()
            .map_err(|error| failed(&error))?
            .finish(terrace_clif::flags())
            .map_err(|error| failed(&error))?;
        let mut builder = JITBuilder::with_isa(isa, cranelift_module::default_libcall_names());
        let printers: [extern "C" fn(i64); Import::ALL.len()] = [print::<0>, print::<1>, print::<2>, print::<3>];
        builder.symbols(
            Import::ALL.into_iter().zip(printers).map(|(import, printer)| (import.name(), printer as *const u8)),
        );
        builder.symbol(CLOCK, clock as *const u8).symbol(WAIT, wait as *const u8).symbol(NOTIFY, notify as *const u8);
        builder.symbols(terrace_clif::GEMM.into_iter().zip([sgemm as *const u8, dgemm as *const u8]));

        let memory =
            MmapOptions::new().len(MEMORY_BYTES).no_reserve_swap().map_anon().map_err(|error| failed(&error))?;
        // Large pages are only an optimisation, so it does not matter if the system declines.
        #[cfg(target_os = "linux")]
        let _ = memory.advise(memmap2::Advice::HugePage);
        let mut machine = Self {
            code: None,
            entries: HashMap::default(),
            scheduler: None,
            memory,
            output: (manifest.clone(), sink.clone()),
        };
        let code = machine.code.insert(JITModule::new(builder));
        let symbols = terrace_clif::compile(ir, module, code, threads)?;
        code.finalize_definitions().map_err(|error| failed(&error))?;
        let exports = manifest.entries.iter().map(|entry| export_name(&entry.name));
        machine.entries = exports.filter_map(|name| Some((name.clone(), *symbols.functions.get(&*name)?))).collect();
        // A program may give its own functions any names, but only the scheduler waits.
        if code.get_name(WAIT).is_some() {
            let functions = symbols.functions.get(HELP).zip(symbols.functions.get(DISMISS));
            machine.scheduler = functions.map(|(&help, &dismiss)| ([help, dismiss], Helpers::new(threads)));
        }
        Ok(machine)
    }

    fn bytes(&mut self, address: u64, length: usize) -> Option<&mut [u8]> {
        let offset = address.checked_sub(self.heap_start())?;
        self.memory.get_mut(offset as usize..)?.get_mut(..length)
    }
}

extern "C" fn print<const IMPORT: usize>(argument: i64) {
    OUTPUT.with_borrow(|output| {
        output.iter().for_each(|(manifest, sink)| sink(&Import::ALL[IMPORT].text(argument, manifest)))
    });
}

extern "C" fn clock() -> f64 {
    crate::seconds()
}

/// A thread that is unparked before it parks does not sleep, so the word need not be looked at.
extern "C" fn wait(_address: u64, _expected: u32) {
    std::thread::park();
}

extern "C" fn notify(_address: u64) {
    // A kernel may be dropped as its thread ends, after this variable.
    _ = HELPERS.try_with(|helpers| helpers.borrow().iter().for_each(Thread::unpark));
}

impl Machine for NativeMachine {
    fn heap_start(&mut self) -> u64 {
        self.memory.as_mut_ptr().expose_provenance() as u64
    }

    fn grow(&mut self, _: u64) -> u64 {
        self.heap_start() + MEMORY_BYTES as u64
    }

    fn write(&mut self, address: u64, bytes: &[u8]) {
        self.bytes(address, bytes.len()).expect("the address is in the memory").copy_from_slice(bytes);
    }

    fn read(&mut self, address: u64, bytes: &mut [u8]) {
        bytes.copy_from_slice(self.bytes(address, bytes.len()).expect("the address is in the memory"));
    }

    #[expect(unsafe_code, reason = "it calls generated code")]
    fn helpers(&mut self) -> usize {
        let (Some(code), Some(([help, _], helpers))) = (&self.code, &mut self.scheduler) else { return 0 };
        // SAFETY: the scheduler gives it this signature, and the threads end before the code is freed.
        let help = unsafe {
            std::mem::transmute::<*const u8, extern "C" fn(u32, u64) -> i32>(code.get_finalized_function(*help))
        };
        helpers.start(move |number| _ = help(number, 0))
    }

    #[expect(unsafe_code, reason = "it calls generated code")]
    fn invoke(&mut self, export: &str, context: u64) -> Result<(), String> {
        let entry = self
            .code
            .as_ref()
            .zip(self.entries.get(export))
            .ok_or_else(|| format!("there is no entry point `{export}`"))?;
        // SAFETY: lowering gives every entry point this signature, in the platform's convention,
        // and the code lives as long as `self`.
        let entry =
            unsafe { std::mem::transmute::<*const u8, extern "C" fn(u64)>(entry.0.get_finalized_function(*entry.1)) };
        OUTPUT.set(Some(self.output.clone()));
        HELPERS.set(self.scheduler.iter().flat_map(|(_, helpers)| helpers.threads()).cloned().collect());
        entry(context);
        OUTPUT.set(None);
        Ok(())
    }
}

impl Drop for NativeMachine {
    #[expect(unsafe_code, reason = "it calls and frees generated code")]
    fn drop(&mut self) {
        if let Some(code) = self.code.take() {
            if let Some(([_, dismiss], helpers)) = self.scheduler.take() {
                // SAFETY: the scheduler gives it this signature, and it does not look at its context.
                unsafe {
                    std::mem::transmute::<*const u8, extern "C" fn(u32, u64)>(code.get_finalized_function(dismiss))(
                        1, 0,
                    )
                };
                drop(helpers);
            }
            // SAFETY: `invoke` borrows `self`, so no call is in progress, it keeps no pointer, and the helpers have ended.
            unsafe { code.free_memory() }
        }
    }
}
