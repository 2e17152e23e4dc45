//! Calls kernels through the browser's WebAssembly interface.

use std::cell::RefCell;
use std::rc::Rc;

use js_sys::WebAssembly::{Global, Instance, Memory, Module};
use js_sys::{ArrayBuffer, Error, Function, Object, Reflect, Uint8Array};
use serde::{Deserialize, Serialize};
use terrace::host::{self, Array, CLOCK, Import, Machine, Manifest, Outputs, Signature, Trap};
use terrace::wasm::{Encoding, HEAP_START, MEMORY};
use wasm_bindgen::prelude::*;

use crate::printer::Printer;
use crate::protocol::{Call, Failure, Returned};
use crate::sheet::{Sheet, glimpse};
use crate::{threads, worker};

/// The most bytes that a kernel's memory may grow to. A tab that took all that it could would be ended, with the page in it.
pub const MEMORY_LIMIT: u64 = 1 << 30;
/// The most bytes of arguments, which are held several times over.
const MOST_INPUT_BYTES: usize = 256 << 20;
/// The most results and arguments that are shown.
const MOST_SHEETS: usize = 32;
const PAGE_BYTES: u64 = 1 << 16;

/// The code of a [`Kernel`](crate::protocol::Kernel).
#[derive(Serialize, Deserialize)]
pub struct Code {
    /// A module that Terrace emitted.
    #[serde(with = "serde_bytes")]
    pub wasm: Vec<u8>,
    /// Its manifest.
    pub manifest: Manifest,
    /// Whether it imports a memory for threads to share.
    pub is_shared: bool,
}

impl Code {
    /// A copy of what a session compiled.
    pub fn new((encoding, manifest): &(Encoding, Manifest)) -> Self {
        Self { wasm: encoding.bytes.clone(), manifest: manifest.clone(), is_shared: encoding.is_shared }
    }
}

/// Calls a kernel, and sends what it prints to the page.
pub fn run(code: Code, call: &Call) -> Result<Returned, Failure> {
    let signature = code.manifest.entry(call.entry.as_deref())?.clone();
    let (inputs, printer) = (inputs(&signature, call)?, RefCell::new(Printer::default()));
    let mut kernel = Loaded::new(code, move |text| printer.borrow_mut().print(text))?;
    let (outputs, milliseconds) = kernel.call(&signature, &inputs)?;
    Ok(Returned { threads: kernel.threads(), ..returned(&signature, &inputs, &outputs, milliseconds) })
}

/// The arguments of a call. Edits to the source may have left it with more literals than there are parameters.
pub fn inputs(signature: &Signature, call: &Call) -> Result<Vec<Array>, String> {
    let literals = &call.literals[..call.literals.len().min(signature.parameters.len())];
    let plan = terrace::link::plan(signature, literals, &call.attachments)?;
    if plan.bytes() > MOST_INPUT_BYTES {
        return Err(format!("the arguments are over the playground's limit of {} MiB", MOST_INPUT_BYTES >> 20));
    }
    plan.fill()
}

/// What the page is told of a call that returned, on one thread.
pub fn returned(signature: &Signature, inputs: &[Array], outputs: &Outputs, milliseconds: f64) -> Returned {
    let sheets = outputs.shown(signature).take(MOST_SHEETS).map(|(name, array)| Sheet::new(name, array).into());
    let omitted = outputs.shown(signature).skip(MOST_SHEETS).count();
    Returned {
        arguments: inputs.iter().map(glimpse).collect(),
        sheets: sheets.collect(),
        omitted,
        milliseconds,
        threads: 1,
    }
}

/// The time, as a kernel's clock gives it.
pub fn seconds() -> f64 {
    thread_local!(static START: f64 = js_sys::Date::now() - worker::now());
    START.with(|start| start + worker::now()) / 1000.0
}

/// A kernel that is ready to be called.
pub struct Loaded {
    machine: BrowserMachine,
    manifest: Rc<Manifest>,
}

impl Loaded {
    /// Instantiates a module. `print` is given a way to make each text that the kernel prints.
    pub fn new(code: Code, print: impl Fn(&dyn Fn() -> String) + 'static) -> Result<Self, Trap> {
        let (manifest, print) = (Rc::new(code.manifest), Rc::new(print));
        let imports = Import::ALL.map(|import| {
            let (manifest, print) = (manifest.clone(), print.clone());
            Closure::new(move |argument| print(&|| import.text(argument, &manifest)))
        });
        let machine = BrowserMachine::instantiate(&code.wasm, code.is_shared, imports)
            .map_err(|error| format!("the browser cannot load the kernel: {}", describe(error)))?;
        Ok(Self { machine, manifest })
    }

    /// What a call gives, and how many milliseconds it took without the copying.
    pub fn call(&mut self, signature: &Signature, inputs: &[Array]) -> Result<(Outputs, f64), Trap> {
        let (call, start) = (host::Call::prepare(&mut self.machine, signature, inputs)?, worker::now());
        call.invoke(&mut self.machine, &self.manifest)?;
        let milliseconds = worker::now() - start;
        Ok((call.finish(&mut self.machine, inputs)?, milliseconds))
    }

    /// How many threads the last call had.
    pub fn threads(&self) -> usize {
        1 + self.machine.helpers
    }
}

/// An instance with a memory of its own, so that a kernel cannot reach the worker's.
struct BrowserMachine {
    exports: Object,
    memory: Memory,
    heap_start: u64,
    /// Sends for the helpers, if the memory is shared.
    enlist: Option<Function>,
    /// How many were last sent for.
    helpers: usize,
    _imports: [Closure<dyn Fn(i64)>; Import::ALL.len()],
}

impl BrowserMachine {
    fn instantiate(
        wasm: &[u8],
        is_shared: bool,
        imports: [Closure<dyn Fn(i64)>; Import::ALL.len()],
    ) -> Result<Self, JsValue> {
        let (modules, functions) = (Object::new(), Object::new());
        Reflect::set(&modules, &Import::MODULE.into(), &functions)?;
        for (import, closure) in Import::ALL.into_iter().zip(&imports) {
            Reflect::set(&functions, &import.name().into(), closure.as_ref())?;
        }
        let clock = Closure::<dyn Fn() -> f64>::new(seconds);
        Reflect::set(&functions, &CLOCK.into(), &clock.into_js_value())?;
        if is_shared {
            Reflect::set(&functions, &MEMORY.into(), &threads::reserve((MEMORY_LIMIT / PAGE_BYTES) as u32)?.into())?;
        }
        let module = Module::new(&Uint8Array::from(wasm))?;
        let exports = Instance::new(&module, &modules)?.exports();
        let memory = Reflect::get(&exports, &MEMORY.into())?.dyn_into()?;
        let enlist = is_shared.then(|| threads::lend(&module, &memory, &exports));
        let heap_start: Global = Reflect::get(&exports, &HEAP_START.into())?.dyn_into()?;
        let heap_start = heap_start.value().as_f64().ok_or("the start of its heap is not a number")? as u64;
        Ok(Self { exports, memory, heap_start, enlist, helpers: 0, _imports: imports })
    }

    fn size(&self) -> u64 {
        // A full memory has 2^32 bytes, one more than `ArrayBuffer::byte_length` can return.
        let length = Reflect::get(&self.memory.buffer(), &"byteLength".into());
        length.ok().and_then(|length| length.as_f64()).expect("a buffer has a length") as u64
    }

    /// A window on the memory. It is good only until the memory grows.
    fn window(&self, address: u64, length: usize) -> Uint8Array {
        let buffer: ArrayBuffer = self.memory.buffer().unchecked_into();
        Uint8Array::new_with_byte_offset_and_length(&buffer, address as u32, length as u32)
    }
}

impl Machine for BrowserMachine {
    fn heap_start(&mut self) -> u64 {
        self.heap_start
    }

    fn grow(&mut self, end: u64) -> u64 {
        let pages = end.saturating_sub(self.size()).div_ceil(PAGE_BYTES);
        // `Memory::grow` would let the exception of a failure escape. Here it shows in the size that is returned.
        _ = call_method(&self.memory, "grow", pages);
        self.size()
    }

    fn write(&mut self, address: u64, bytes: &[u8]) {
        self.window(address, bytes.len()).copy_from(bytes);
    }

    fn read(&mut self, address: u64, bytes: &mut [u8]) {
        self.window(address, bytes.len()).copy_to(bytes);
    }

    fn helpers(&mut self) -> usize {
        let count = self.enlist.as_ref().and_then(|enlist| enlist.call0(&JsValue::NULL).ok()?.as_f64());
        self.helpers = count.unwrap_or(0.0) as usize;
        self.helpers
    }

    fn invoke(&mut self, export: &str, context: u64) -> Result<(), String> {
        call_method(&self.exports, export, context).map(drop).map_err(describe)
    }
}

fn call_method(object: &JsValue, name: &str, argument: u64) -> Result<JsValue, JsValue> {
    Reflect::get(object, &name.into())?.dyn_into::<Function>()?.call1(object, &(argument as f64).into())
}

/// The message of an exception.
fn describe(exception: JsValue) -> String {
    match exception.dyn_into::<Error>() {
        Ok(error) => error.message().into(),
        Err(other) => other.as_string().unwrap_or_else(|| "an export is missing".into()),
    }
}
