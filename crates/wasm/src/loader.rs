//! The JavaScript module that loads a kernel, and its types.

use terrace_host::{Element, Manifest, Parameter};

/// The loader for the module in the file called `wasm_file`, which lies beside it.
pub fn loader_script(wasm_file: &str) -> String {
    let pool = include_str!("pool.js").replace("\nexport ", "\n");
    let script = include_str!("loader.js").replacen("import { instantiate } from \"./pool.js\";\n", &pool, 1);
    script.replacen("\"kernel.wasm\"", &string_literal(wasm_file), 1)
}

/// The TypeScript declarations for that loader.
pub fn loader_types(manifest: &Manifest) -> String {
    let mut text =
        "export interface Tensor<Data> {\n  shape: readonly number[];\n  data: Data;\n}\n\nexport interface Kernel {\n"
            .to_string();
    for entry in &manifest.entries {
        let (mut positional, mut named) = (Vec::new(), Vec::new());
        let is_optional = |parameter: &Parameter| parameter.is_output || entry.size_of(parameter).is_some();
        for (index, parameter) in entry.parameters.iter().enumerate() {
            let (name, ty) = (string_literal(&parameter.name), type_name(parameter));
            positional.push(match is_optional(parameter) {
                true if entry.parameters[index..].iter().all(is_optional) => format!("arg{index}?: {ty}"),
                true => format!("arg{index}: {ty} | undefined"),
                false => format!("arg{index}: {ty}"),
            });
            named.push(format!("{name}{}: {ty}", if is_optional(parameter) { "?" } else { "" }));
        }
        let outputs = entry.parameters.iter().filter(|parameter| parameter.is_output);
        let results = entry.results.iter().chain(outputs).map(type_name).collect::<Vec<_>>().join(", ");
        let method = string_literal(if entry.name == "then" { "then_" } else { &entry.name });
        let named = (!named.is_empty()).then(|| format!("named: {{ {} }}", named.join("; ")));
        for parameters in [positional.join(", ")].into_iter().chain(named) {
            text += &format!("  {method}({parameters}): Promise<[{results}]>;\n");
        }
    }
    text + "}\n\nexport function load(options?: { threads?: number; print?: (text: string) => void }): Promise<Kernel>;\n"
}

fn string_literal(text: &str) -> String {
    serde_json::to_string(text).expect("a string is plain data")
}

fn type_name(parameter: &Parameter) -> String {
    let (element, bits) = (parameter.element.part(), 8 * parameter.element.part().size());
    let is_big = bits == 64 && !element.is_float();
    let stem = match element {
        Element::F32 | Element::F64 => "Float",
        _ if element.is_signed() => "Int",
        _ => "Uint",
    };
    match parameter.is_indirect() {
        true => format!("Tensor<{}{stem}{bits}Array>", if is_big { "Big" } else { "" }),
        false => if is_big { "bigint" } else { "number" }.into(),
    }
}
