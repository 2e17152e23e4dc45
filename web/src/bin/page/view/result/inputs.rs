//! The form that is made from a function's signature.

use std::rc::Rc;

use terrace::host::{Parameter, Signature};
use terrace_web::protocol::{Answer, Call};
use yew::prelude::*;

use crate::app::App;
use crate::view::controls::{field, file_button, icon_button, menu};
use crate::view::icons;

/// How many functions are offered, and how many arguments have a field. An archive can give the rest.
const MOST_FUNCTIONS: usize = 200;
const MOST_FIELDS: usize = 64;

pub fn view(app: &App, entry: &Signature) -> Html {
    let (entries, current) = (app.entries(), app.entries().iter().position(|own| own.name == entry.name).unwrap_or(0));
    if entries.len() == 1 && entry.parameters.is_empty() {
        return Html::default();
    }
    let offered = (0..entries.len()).filter(|&index| index < MOST_FUNCTIONS || index == current);
    let choose = app.on(|app, index: usize| {
        app.document.call = Call { entry: app.entries().get(index).map(|entry| entry.name.clone()), ..Call::default() }
    });
    html! {
        <div class="arguments">
            if entries.len() > 1 {
                { menu("Function to run", &mut offered.map(|index| (index, format!("@{}", entries[index].name))), current, choose) }
            }
            { for entry.parameters.iter().enumerate().take(MOST_FIELDS).map(|(position, parameter)| argument(app, position, parameter)) }
        </div>
    }
}

fn argument(app: &App, position: usize, parameter: &Parameter) -> Html {
    let (call, name) = (&app.document.call, &parameter.name);
    let edit = Rc::new(move |app: &mut App, literal| {
        let literals = &mut app.document.call.literals;
        literals.resize(literals.len().max(position + 1), String::new());
        literals[position] = literal;
    });
    let detach =
        app.on(move |app, _| Rc::make_mut(&mut app.document.call.attachments).retain(|file| file.position != position));
    let generated = match app.result().answer() {
        Some(Answer::Returned(returned)) => returned.arguments.get(position),
        _ => None,
    };
    html! {
        <div class="argument" title="A number, or nested lists such as [[1, 2], [3, 4]]. Left blank, it has the generated values that are shown in grey.">
            <span class="muted">{ name }</span><code class="type">{ parameter.to_string() }</code>
            if let Some(file) = call.attachments.iter().find(|file| file.position == position) {
                <span class="attachment">{ &file.name }</span>
                { icon_button(&format!("Remove {} from {name}", file.name), icons::CLOSE, Some(detach)) }
            } else {
                { field(app, name, call.literals.get(position).map_or("", String::as_str), generated.map_or("generated", String::as_str), false, edit) }
                if parameter.shape.is_some() {
                    { file_button(app, &format!("Read {name} from a NumPy file"), icons::icon(icons::FILE), ".npy,.npz", Some(position)) }
                }
            }
        </div>
    }
}
