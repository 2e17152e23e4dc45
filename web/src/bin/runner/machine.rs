//! A kernel's module, instantiated through the browser's WebAssembly interface.

use js_sys::WebAssembly::{Global, Instance, Memory, Module};
use js_sys::{ArrayBuffer, Error, Function, Object, Reflect, Uint8Array};
use terrace::host::{CLOCK, Import, Machine};
use terrace::wasm::{HEAP_START, MEMORY};
use wasm_bindgen::prelude::*;

const PAGE_BYTES: u64 = 1 << 16;

/// An instance with a memory of its own, so that a kernel cannot reach the runner's.
pub struct BrowserMachine {
    exports: Object,
    memory: Memory,
    heap_start: u64,
    _imports: [Closure<dyn Fn(i64)>; Import::ALL.len()],
}

impl BrowserMachine {
    /// Instantiates a module that Terrace emitted. `print` gets each call of an import, with its argument.
    pub fn new(wasm: &[u8], print: impl Fn(Import, i64) + Clone + 'static) -> Result<Self, String> {
        let imports = Import::ALL.map(|import| {
            let print = print.clone();
            Closure::new(move |argument| print(import, argument))
        });
        Self::instantiate(wasm, imports)
            .map_err(|error| format!("the browser cannot load the kernel: {}", describe(error)))
    }

    fn instantiate(wasm: &[u8], imports: [Closure<dyn Fn(i64)>; Import::ALL.len()]) -> Result<Self, JsValue> {
        let (modules, functions) = (Object::new(), Object::new());
        Reflect::set(&modules, &Import::MODULE.into(), &functions)?;
        for (import, closure) in Import::ALL.into_iter().zip(&imports) {
            Reflect::set(&functions, &import.name().into(), closure.as_ref())?;
        }
        let clock = Closure::<dyn Fn() -> f64>::new(|| js_sys::Date::now() / 1000.0);
        Reflect::set(&functions, &CLOCK.into(), &clock.into_js_value())?;
        let exports = Instance::new(&Module::new(&Uint8Array::from(wasm))?, &modules)?.exports();
        let memory = Reflect::get(&exports, &MEMORY.into())?.dyn_into()?;
        let heap_start: Global = Reflect::get(&exports, &HEAP_START.into())?.dyn_into()?;
        let heap_start = heap_start.value().as_f64().ok_or("the start of its heap is not a number")? as u64;
        Ok(Self { exports, memory, heap_start, _imports: imports })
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
