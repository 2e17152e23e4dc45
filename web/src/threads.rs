//! The [helpers](terrace::host::threads) of a worker's kernels, which `js/threads.js` keeps.

use js_sys::WebAssembly::{Memory, Module};
use js_sys::{Function, Object};
use wasm_bindgen::prelude::*;

#[wasm_bindgen(js_namespace = terraceThreads)]
extern "C" {
    /// Whether the page is isolated, and the device has several cores.
    #[wasm_bindgen(js_name = areAvailable)]
    pub fn are_available() -> bool;

    /// Starts the helpers, unless they run already, and then calls a function.
    pub fn start(then: JsValue);

    /// Whether the worker should be replaced, which is the only sure way to free the memories that it has shared.
    #[wasm_bindgen(js_name = isSpent)]
    pub fn is_spent() -> bool;

    /// An empty shared memory that may grow to so many pages, or to as many as the device grants.
    #[wasm_bindgen(catch)]
    pub fn reserve(pages: u32) -> Result<Memory, JsValue>;

    /// A function that sends the helpers to an instance before a call, and gives their number.
    pub fn lend(module: &Module, memory: &Memory, exports: &Object) -> Function;
}
