//! Buttons, fields and menus, as every panel has them.

use web_sys::{HtmlInputElement, HtmlSelectElement};
use yew::prelude::*;

use super::icons;
use crate::app::App;

pub type Click = Callback<MouseEvent>;
/// Takes in the new text of a field.
type Edit = std::rc::Rc<dyn Fn(&mut App, String)>;

/// A button, which is disabled if it has nothing to do.
pub fn button(label: &str, onclick: Option<Click>) -> Html {
    html! { <button aria-disabled={onclick.is_none().to_string()} {onclick}>{ label }</button> }
}

/// A button that shows only an icon. A disabled one can keep the focus, so pressing it to the end loses nothing.
pub fn icon_button(label: &str, icon: &'static str, onclick: Option<Click>) -> Html {
    let label = AttrValue::from(label.to_string());
    html! {
        <button class="quiet" aria-label={&label} title={&label} aria-disabled={onclick.is_none().to_string()} {onclick}>
            { icons::icon(icon) }
        </button>
    }
}

/// A button that stays pressed.
pub fn toggle(label: &str, is_pressed: bool, onclick: Click) -> Html {
    html! { <button class="toggle" aria-pressed={is_pressed.to_string()} {onclick}>{ label }</button> }
}

/// A row of toggles, of which the one that stands for `current` is pressed.
pub fn tabs<Choice: Copy + PartialEq + 'static>(
    app: &App,
    choices: &[(Choice, &str)],
    current: Choice,
    choose: fn(&mut App, Choice),
) -> Html {
    let tab =
        |&(choice, label): &(Choice, &str)| toggle(label, choice == current, app.on(move |app, _| choose(app, choice)));
    html! { <div class="tabs">{ for choices.iter().map(tab) }</div> }
}

/// A line of text. What is typed there takes effect when typing pauses.
pub fn field(app: &App, label: &str, value: &str, placeholder: &str, is_invalid: bool, edit: Edit) -> Html {
    let on_input = app.on(move |app, event: InputEvent| {
        edit(app, event.target_unchecked_into::<HtmlInputElement>().value());
        app.wait_for_pause();
    });
    html! {
        <input
            aria-label={label.to_string()}
            value={value.to_string()}
            placeholder={placeholder.to_string()}
            aria-invalid={is_invalid.to_string()}
            spellcheck="false"
            autocapitalize="off"
            autocomplete="off"
            oninput={on_input}
        />
    }
}

/// A menu of numbered choices.
pub fn menu(
    label: &str,
    choices: &mut dyn Iterator<Item = (usize, String)>,
    current: usize,
    choose: Callback<usize>,
) -> Html {
    // An option that the user has touched ignores its `selected` attribute, so the key replaces it instead.
    let option = |(number, title): (usize, String)| {
        html! { <option key={2 * number + usize::from(number == current)} value={number.to_string()} selected={number == current}>{ title }</option> }
    };
    let on_change =
        choose.filter_reform(|event: Event| event.target_unchecked_into::<HtmlSelectElement>().value().parse().ok());
    let on_change = Callback::from(move |event| _ = on_change.emit(event));
    html! { <select aria-label={label.to_string()} onchange={on_change}>{ for choices.map(option) }</select> }
}

/// A label that opens files, as the argument at `position` if there is one.
pub fn file_button(app: &App, label: &str, contents: Html, accept: &'static str, position: Option<usize>) -> Html {
    let on_change = app.on(move |app, event: Event| {
        let input = event.target_unchecked_into::<HtmlInputElement>();
        app.open_files(input.files(), position);
        // Or else choosing the same file again would be no change.
        input.set_value("");
    });
    html! {
        <label class="file" title={label.to_string()}>
            { contents }
            <input type="file" class="unseen" aria-label={label.to_string()} {accept} onchange={on_change} />
        </label>
    }
}
