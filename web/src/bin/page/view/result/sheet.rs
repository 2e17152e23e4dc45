//! One array, as a table, a heat map or text.

use std::rc::Rc;

use terrace::host::format_float;
use terrace::link::Layout;
use terrace_web::sheet::{Cell, Heat, RAMP, Row, Sheet};
use wasm_bindgen::{Clamped, JsCast};
use web_sys::{CanvasRenderingContext2d, HtmlCanvasElement, ImageData};
use yew::prelude::*;

/// The longer side of a heat map, and the least of its shorter side, in pixels of the page.
const LONG_SIDE: f64 = 280.0;
const SHORT_SIDE: f64 = 24.0;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub sheet: Rc<Sheet>,
    pub layout: Layout,
}

#[component]
pub fn SheetView(Props { sheet, layout }: &Props) -> Html {
    let canvas = use_node_ref();
    use_effect({
        let (canvas, sheet) = (canvas.clone(), sheet.clone());
        move || _ = canvas.cast().zip(sheet.heat.as_ref()).map(|(canvas, heat)| paint(&canvas, heat))
    });
    let body = match (layout, &sheet.heat) {
        (Layout::Table, Some(_)) => table(sheet),
        (Layout::HeatMap, Some(heat)) => heat_map(&sheet.name, heat, canvas),
        _ => {
            html! { <pre class={classes!("value", sheet.text.contains('\n').then_some("rows"))}>{ &sheet.text }</pre> }
        }
    };
    html! { <div class="sheet"><h3>{ &sheet.name }<code class="type">{ &sheet.type_name }</code></h3>{ body }</div> }
}

fn table(sheet: &Sheet) -> Html {
    let cell = |Cell { text, short, height }: &Cell| {
        html! { <td title={text.clone()} style={format!("--height: {height}")}>{ short.as_ref().unwrap_or(text) }</td> }
    };
    let row = |Row { label, cells }: &Row| html! { <tr><th>{ label }</th>{ for cells.iter().map(cell) }</tr> };
    html! {
        <table>
            if !sheet.is_whole {
                <caption class="muted">{ "Its first rows and columns" }</caption>
            }
            <tbody>{ for sheet.rows.iter().map(row) }</tbody>
        </table>
    }
}

fn heat_map(name: &str, heat: &Heat, canvas: NodeRef) -> Html {
    let (width, height) = (heat.width, heat.pixels.len() / 4 / heat.width);
    let [across, down] =
        [width, height].map(|side| (side as f64 * LONG_SIDE / width.max(height) as f64).max(SHORT_SIDE));
    let stops = RAMP.map(|[red, green, blue]| format!("rgb({red} {green} {blue})")).join(", ");
    html! {
        <div class="heat">
            <canvas ref={canvas} role="img" aria-label={format!("Heat map of {name}")} width={width.to_string()} height={height.to_string()} style={format!("width: {across}px; height: {down}px")} />
            <p class="muted">{ format_float(heat.range[0]) }<i style={format!("background: linear-gradient(90deg, {stops})")} />{ format_float(heat.range[1]) }</p>
        </div>
    }
}

fn paint(canvas: &HtmlCanvasElement, heat: &Heat) -> Option<()> {
    let image = ImageData::new_with_u8_clamped_array(Clamped(&heat.pixels), heat.width as u32).ok()?;
    canvas.get_context("2d").ok()??.unchecked_into::<CanvasRenderingContext2d>().put_image_data(&image, 0.0, 0.0).ok()
}
