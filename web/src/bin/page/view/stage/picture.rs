//! A picture of a stage, as SVG whose shapes can be picked.

use std::rc::Rc;

use terrace::pictures::{Form, STYLE, Shape};
use terrace::session::Focus;
use terrace_web::protocol::{Answer, Drawing};
use web_sys::{Element, XmlSerializer};
use yew::prelude::*;

use crate::app::App;
use crate::questions::Topic;
use crate::view::controls::{button, menu, toggle};
use crate::view::remark;
use crate::workers::Answered;

/// How many functions or loop nests are offered.
const MOST_SUBJECTS: usize = 200;

pub fn controls(app: &App, drawing: &Drawing) -> Html {
    let subjects = &mut drawing.subjects.iter().map(|subject| subject.label.clone()).enumerate().take(MOST_SUBJECTS);
    let choose = app.on(|app, position: usize| app.document.view.position = position as u64);
    html! {
        <>
            if !drawing.subjects.is_empty() {
                { menu("What to draw", subjects, drawing.shown, choose) }
            }
            <span class="spacer" />
            if drawing.picture.is_ok() {
                { toggle("Full size", app.document.view.is_full_size, app.on(|app, _| app.document.view.is_full_size ^= true)) }
                { button("Save SVG", Some(Callback::from(|_| _ = save()))) }
            }
        </>
    }
}

pub fn view(app: &App, drawing: &Drawing) -> Html {
    let (picture, Some(content)) = (&drawing.picture, app.workers[Topic::Content].answered.clone()) else {
        return Html::default();
    };
    let picture = match picture {
        Ok(picture) => picture,
        Err(reason) => return remark(reason),
    };
    let pick = app.on(|app, event: MouseEvent| {
        let operation = event.target_unchecked_into::<Element>().get_attribute("data-operation");
        app.pick(operation.and_then(|index| index.parse().ok()).map(Focus::Operation));
    });
    let (width, height) = (picture.width, picture.height);
    html! {
        <figure class={classes!(app.document.view.is_full_size.then_some("full-size"))} tabindex="0">
            <figcaption class="muted">{ &picture.caption }</figcaption>
            <svg class="picture" role="img" width={width.to_string()} height={height.to_string()} viewBox={format!("0 0 {width} {height}")} onclick={pick}>
                <title>{ &picture.title }</title>
                <style>{ STYLE }</style>
                <marker id="arrow" viewBox="0 0 10 10" refX="9" refY="5" markerWidth="6" markerHeight="6" orient="auto">
                    <path d="M0 0L10 5L0 10z" fill="context-stroke" />
                </marker>
                <Shapes {content} family={app.workers[Topic::Family].answered.clone()} />
            </svg>
        </figure>
    }
}

#[derive(Properties, PartialEq)]
struct Answers {
    content: Rc<Answered>,
    family: Option<Rc<Answered>>,
}

/// There may be thousands, so they are only drawn again when one of the answers is new.
#[component]
fn Shapes(answers: &Answers) -> Html {
    let Ok(Answer::Picture(Drawing { picture: Ok(picture), .. })) = &answers.content.outcome else {
        return Html::default();
    };
    let members = match answers.family.as_ref().map(|answered| &answered.outcome) {
        Some(Ok(Answer::Family(family))) => &family.operations[..],
        _ => &[],
    };
    picture
        .shapes
        .iter()
        .map(|own| shape(own, own.operation.is_some_and(|op| members.binary_search(&op).is_ok())))
        .collect()
}

fn shape(Shape { form, role, operation, hint }: &Shape, is_lit: bool) -> Html {
    let number = f32::to_string;
    let (name, attributes, text) = match form {
        Form::Rectangle { x, y, width, height, radius } => (
            "rect",
            vec![
                ("x", number(x)),
                ("y", number(y)),
                ("width", number(width)),
                ("height", number(height)),
                ("rx", number(radius)),
            ],
            None,
        ),
        Form::Circle { x, y, radius } => {
            ("circle", vec![("cx", number(x)), ("cy", number(y)), ("r", number(radius))], None)
        }
        Form::Path { data, has_arrow } => (
            "path",
            vec![("d", data.clone()), ("marker-end", if *has_arrow { "url(#arrow)" } else { "none" }.into())],
            None,
        ),
        Form::Text { x, y, text, anchor } => {
            ("text", vec![("x", number(x)), ("y", number(y)), ("text-anchor", anchor.name().into())], Some(text))
        }
    };
    let mut element = yew::virtual_dom::VTag::new(name);
    let class = ("class", format!("{}{}", role.class(), if is_lit { " lit" } else { "" }));
    for (name, value) in
        attributes.into_iter().chain([class]).chain(operation.map(|op| ("data-operation", op.to_string())))
    {
        element.add_attribute(name, value);
    }
    element.add_children(
        text.map(Html::from).into_iter().chain(hint.iter().map(|hint| html! { <title>{ hint }</title> })),
    );
    element.into()
}

fn save() -> Option<()> {
    let picture = crate::dom().query_selector("svg.picture").ok()??;
    crate::files::save("picture.svg", XmlSerializer::new().ok()?.serialize_to_string(&picture).ok()?.as_bytes());
    Some(())
}
