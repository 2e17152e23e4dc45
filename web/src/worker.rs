//! A worker's end of its connection to the page, and the encoding that both ends use.

use std::cell::RefCell;
use std::rc::Rc;

use gloo_events::EventListener;
use js_sys::Uint8Array;
use serde::Serialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::JsCast;
use wasm_bindgen::closure::Closure;
use web_sys::{DedicatedWorkerGlobalScope, MessageEvent};

use crate::protocol::{Question, Report, Request};
use crate::threads;

/// Answers each of the page's requests with what `handle` makes of it. A question that `needs_helpers` waits for those.
pub fn serve(needs_helpers: fn(&Question) -> bool, handle: impl FnMut(Request) -> Report + 'static) {
    std::panic::set_hook(Box::new(|panic| report(&Report::Broken(panic.to_string()))));
    let handle = Rc::new(RefCell::new(handle));
    let receive = move |event: &web_sys::Event| {
        let (request, handle): (Request, _) = (unpack(event), handle.clone());
        let must_wait = needs_helpers(&request.question);
        let respond = move || {
            let response = handle.borrow_mut()(request);
            if threads::is_spent() {
                report(&Report::Spent);
            }
            report(&response);
        };
        if must_wait { threads::start(Closure::once_into_js(respond)) } else { respond() }
    };
    EventListener::new(&scope(), "message", receive).forget();
    report(&Report::Ready);
}

/// Sends something to the page.
pub fn report(report: &Report) {
    scope().post_message(&pack(report)).expect("bytes can be posted");
}

/// Reads a worker's clock, in milliseconds.
pub fn now() -> f64 {
    thread_local!(static CLOCK: web_sys::Performance = scope().performance().expect("a worker has a clock"));
    CLOCK.with(web_sys::Performance::now)
}

/// A message as it is posted. One block of bytes is far quicker to pass than a tree of objects.
pub fn pack(message: &impl Serialize) -> Uint8Array {
    Uint8Array::from(&encode(message)[..])
}

/// The message that an event carries.
pub fn unpack<Message: DeserializeOwned>(event: &web_sys::Event) -> Message {
    decode(&event.unchecked_ref::<MessageEvent>().data().unchecked_into::<Uint8Array>().to_vec())
}

/// Data as bytes.
pub fn encode(data: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(data).expect("messages are plain data")
}

/// What [`encode`] was given.
pub fn decode<Data: DeserializeOwned>(bytes: &[u8]) -> Data {
    postcard::from_bytes(bytes).expect("the page and its workers are of one release")
}

fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}
