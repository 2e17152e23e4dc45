//! Whether each pass keeps the answer.

use terrace::check::{Checked, Verdict};
use yew::prelude::*;

use crate::view::prose;

pub fn view(stages: &[Checked]) -> Html {
    let row = |checked: &Checked| {
        let class = match checked.verdict {
            Verdict::Same => "met",
            Verdict::Changed(_) => "unmet",
            Verdict::Rounding(_) | Verdict::Skipped(_) => "",
        };
        html! { <li {class}>{ prose(&checked.to_string()) }</li> }
    };
    let culprit = stages.last().filter(|last| matches!(last.verdict, Verdict::Changed(_)));
    let summary = culprit.map_or("No pass changes the answer on these arguments.".into(), |culprit| {
        format!("The answer changes at {}.", culprit.stage)
    });
    html! { <div class="checked"><p><strong>{ prose(&summary) }</strong></p><ul>{ for stages.iter().map(row) }</ul></div> }
}
