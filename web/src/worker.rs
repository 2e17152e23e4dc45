//! Both ends of a typed connection to a web worker that the page can end at any moment.
//!
//! A worker misses messages until its WebAssembly has loaded, so its first message says that it is ready,
//! and the page's end holds requests back until then.

use std::cell::RefCell;
use std::marker::PhantomData;
use std::rc::Rc;

use gloo_events::EventListener;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{DedicatedWorkerGlobalScope, ErrorEvent, MessageEvent};

/// The page's end of a worker. Dropping it ends the worker, whatever that is doing, and nothing more is
/// heard from it.
pub struct Worker<Request> {
    worker: web_sys::Worker,
    /// Requests that wait for the worker to load, or `None` once it has.
    waiting: Rc<RefCell<Option<Vec<JsValue>>>>,
    _listeners: [EventListener; 2],
    _request: PhantomData<Request>,
}

impl<Request: Serialize> Worker<Request> {
    /// Starts the program of this package called `name`. `receive` gets each of its replies, or the
    /// reason why it broke down, after which it must be replaced.
    pub fn spawn<Reply: DeserializeOwned>(name: &str, receive: impl Fn(Result<Reply, String>) + 'static) -> Self {
        let worker = web_sys::Worker::new(&format!("./{name}_loader.js")).expect("the address is well formed");
        let waiting = Rc::new(RefCell::new(Some(Vec::new())));
        let receive = Rc::new(receive);
        let on_message = EventListener::new(&worker, "message", {
            let (worker, waiting, receive) = (worker.clone(), waiting.clone(), receive.clone());
            move |event| match decode(event) {
                Ok(Report::Ready) => waiting.take().iter().flatten().for_each(|request| post(&worker, request)),
                Ok(Report::Reply(reply)) => receive(Ok(reply)),
                Ok(Report::Panicked(reason)) | Err(reason) => receive(Err(reason)),
            }
        });
        let on_error = EventListener::new(&worker, "error", move |event| {
            let message = event.dyn_ref::<ErrorEvent>().map(ErrorEvent::message);
            receive(Err(message.unwrap_or_else(|| "it could not be loaded".into())));
        });
        Worker { worker, waiting, _listeners: [on_message, on_error], _request: PhantomData }
    }

    /// Whether the worker has loaded.
    pub fn is_ready(&self) -> bool {
        self.waiting.borrow().is_none()
    }

    /// Sends a request, as soon as the worker has loaded.
    pub fn send(&self, request: &Request) {
        match self.waiting.borrow_mut().as_mut() {
            Some(waiting) => waiting.push(encode(request)),
            None => post(&self.worker, &encode(request)),
        }
    }
}

impl<Request> Drop for Worker<Request> {
    fn drop(&mut self) {
        self.worker.terminate();
    }
}

/// The worker's end: calls `handle` with each request. It answers with [`reply`].
pub fn serve<Request: DeserializeOwned>(mut handle: impl FnMut(Request) + 'static) {
    std::panic::set_hook(Box::new(|panic| report(&Report::<()>::Panicked(panic.to_string()))));
    let on_message = move |event: &_| handle(decode(event).expect("the page and its workers are of one release"));
    EventListener::new(&scope(), "message", on_message).forget();
    report(&Report::<()>::Ready);
}

/// Sends a reply from a worker to the page.
pub fn reply(reply: &impl Serialize) {
    report(&Report::Reply(reply));
}

/// Reads a worker's clock, in milliseconds.
pub fn now() -> f64 {
    scope().performance().map_or_else(js_sys::Date::now, |performance| performance.now())
}

/// What a worker sends.
#[derive(Serialize, Deserialize)]
enum Report<Reply> {
    Ready,
    Reply(Reply),
    Panicked(String),
}

fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}

fn report(report: &Report<impl Serialize>) {
    scope().post_message(&encode(report)).expect("plain data can be posted");
}

fn post(worker: &web_sys::Worker, request: &JsValue) {
    worker.post_message(request).expect("plain data can be posted");
}

fn encode(message: &impl Serialize) -> JsValue {
    serde_wasm_bindgen::to_value(message).expect("messages are plain data")
}

fn decode<Message: DeserializeOwned>(event: &web_sys::Event) -> Result<Message, String> {
    serde_wasm_bindgen::from_value(event.unchecked_ref::<MessageEvent>().data()).map_err(|error| error.to_string())
}
