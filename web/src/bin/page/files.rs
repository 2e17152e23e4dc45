//! Files that the user opens or drops, and files that they keep.

use gloo_timers::callback::Timeout;
use js_sys::{Array, Promise, Uint8Array};
use terrace::link::LessonSource;
use terrace::{Language, Link};
use terrace_web::examples::Program;
use terrace_web::protocol::Question;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, File, FileList, FileReader, HtmlAnchorElement, Url};

use crate::app::{App, Message};
use crate::questions::Topic;

/// The most bytes of a NumPy file. Any other may have as many as a link.
const MOST_ARRAY_BYTES: usize = 256 << 20;
/// For how many milliseconds a saved file can be fetched.
const SAVING_TIME: u32 = 60_000;

impl App {
    /// Opens a NumPy file as arguments, Markdown as a lesson, and anything else as the source. An array is for the
    /// argument at `position`, or else for the first that it fits.
    pub fn open_files(&mut self, files: Option<FileList>, position: Option<usize>) {
        let files = files.into_iter().flat_map(|files| (0..).map_while(move |index| files.get(index)));
        for file in files {
            let extension = file.name().rsplit('.').next().unwrap_or_default().to_ascii_lowercase();
            let is_array = position.is_some() || extension == "npy" || extension == "npz";
            let limit = if is_array { MOST_ARRAY_BYTES } else { Link::MAX_BYTES };
            if file.size() > limit as f64 {
                self.notice = Some(format!("{} is larger than the limit of {} MiB.", file.name(), limit >> 20));
                continue;
            }
            self.link.send_future(async move {
                let (name, contents) = (file.name(), read(&file, is_array).await);
                Message::Action(Box::new(move |app| match (contents.as_string(), contents.is_null()) {
                    (_, true) => app.notice = Some(format!("{name} could not be read.")),
                    (Some(text), _) if extension == "md" => app.open_lesson(Some(LessonSource::Text(text))),
                    (Some(text), _) => app.choose(&name, Program::read(&text).into()),
                    (None, _) => app.open_arrays(name, Uint8Array::new(&contents).to_vec(), position),
                }))
            });
        }
    }

    fn open_arrays(&mut self, name: String, bytes: Vec<u8>, position: Option<usize>) {
        // Several files may be dropped at once, and each must know which arguments the others took.
        if self.workers[Topic::Arrays].is_open {
            return self.after_arrays.push(Box::new(move |app| app.open_arrays(name, bytes, position)));
        }
        let Some(signature) = self.entry().cloned() else {
            return self.notice = Some(format!("There is no function to give {name} to."));
        };
        let is_taken = |position: &usize| self.document.call.attachments.iter().any(|file| file.position == *position);
        let is_named = |position: &usize| {
            name.strip_prefix(&signature.parameters[*position].name).is_some_and(|rest| rest.starts_with('.'))
        };
        let mut free: Vec<_> =
            (0..signature.parameters.len()).filter(|&own| position.is_none_or(|wanted| wanted == own)).collect();
        free.sort_unstable_by_key(|position| (!is_named(position), is_taken(position), *position));
        let sets_types = self.last_readable.language == Language::Loopy;
        self.send_for(Topic::Arrays, Question::Arrays { name, bytes: bytes.into(), signature, free, sets_types });
    }
}

/// Has the browser save a file.
pub fn save(name: &str, bytes: &[u8]) {
    let blob = Blob::new_with_u8_array_sequence(&Array::of1(&Uint8Array::from(bytes))).expect("bytes make a blob");
    let url = Url::create_object_url_with_blob(&blob).expect("a blob has an address");
    let anchor: HtmlAnchorElement = crate::dom().create_element("a").expect("the name is valid").unchecked_into();
    anchor.set_href(&url);
    anchor.set_download(name);
    anchor.click();
    Timeout::new(SAVING_TIME, move || _ = Url::revoke_object_url(&url)).forget();
}

/// A file's bytes, or its text, or null. Unlike `File::text`, a reader goes by the byte order mark, and so reads UTF-16.
async fn read(file: &File, as_bytes: bool) -> JsValue {
    let reader = FileReader::new().expect("a browser can read files");
    let ended = Promise::new(&mut |resolve, _| reader.set_onloadend(Some(&resolve)));
    if if as_bytes { reader.read_as_array_buffer(file) } else { reader.read_as_text(file) }.is_ok() {
        _ = JsFuture::from(ended).await;
    }
    reader.result().unwrap_or(JsValue::NULL)
}
