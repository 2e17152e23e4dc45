//! The sections of the module.

use terrace_dialects::func::FuncOp;
use terrace_dialects::machine::{Class, DataOp};
use terrace_host::layout::{ALIGNMENT, LOWEST_ADDRESS, MAX_BUFFER_BYTES, export_name};
use terrace_host::threads::{DISMISS, HELP};
use terrace_host::{CLOCK, Import, Manifest};
use terrace_ir::prelude::*;
use wasm_encoder::{
    BlockType, CodeSection, ConstExpr, CustomSection, DataCountSection, DataSection, EntityType, ExportKind,
    ExportSection, Function, FunctionSection, GlobalSection, GlobalType, ImportSection, MemorySection, MemoryType,
    Module, NameMap, NameSection, StartSection, TypeSection, ValType,
};

use crate::function::{Marks, encode_function, value_type};

/// The name under which the memory is exported, and imported too if it is shared.
pub const MEMORY: &str = "memory";
/// The name of the exported global that holds the first address that is free for a call.
pub const HEAP_START: &str = "heap_start";

pub const PAGE_BITS: u32 = 16;
/// The most bytes that a memory can have. The last page is left out, so that its end is itself an address.
pub const MAX_MEMORY: u64 = (1 << 32) - (1 << PAGE_BITS);
/// The most parameters or results that engines let a function have.
const MAX_PARAMETERS: usize = 1000;

/// What a module may use that not every engine has.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub struct Features {
    /// Relaxed SIMD, for fused multiply-add and quicker selections.
    pub relaxed: bool,
    /// A memory that threads share, if the module has loops for them to share.
    pub shared: bool,
}

/// What code refers to by number.
#[derive(Default)]
pub struct Symbols<'c> {
    pub functions: HashMap<&'c str, u32>,
    pub addresses: HashMap<&'c str, u64>,
}

/// A WebAssembly module.
#[derive(Clone)]
pub struct Encoding {
    /// Its binary form.
    pub bytes: Vec<u8>,
    /// Whether it imports a memory for threads to share.
    pub is_shared: bool,
    marks: Marks,
}

impl Encoding {
    /// The operation that the instruction at an offset was made from.
    pub fn operation_at(&self, offset: usize) -> Option<Operation> {
        self.marks[..self.marks.partition_point(|&(start, _)| start <= offset)].last()?.1
    }
}

/// Encodes a module that is in machine form with 32-bit addresses. Its memory may grow to `memory` bytes.
///
/// # Errors
/// At the first operation or type that is not machine form.
pub fn encode(ir: &Ir, module: Operation, manifest: &Manifest, memory: u64, features: Features) -> Result<Encoding> {
    let functions = module.children(ir).filter_map(|op| op.cast::<FuncOp>(ir));
    let (mut imported, defined): (Vec<_>, Vec<_>) = functions.partition(|function| function.is_external(ir));
    imported.retain(|function| match function.signature(ir) {
        ([Type::I64], []) => Import::named(function.sym_name(ir)).is_some(),
        ([], [Type::F64]) => function.sym_name(ir) == CLOCK,
        _ => false,
    });

    let (mut symbols, mut names, mut types) = (Symbols::default(), NameMap::new(), TypeSection::new());
    let (mut imports, mut declarations) = (ImportSection::new(), FunctionSection::new());
    for (function, index) in imported.iter().chain(&defined).zip(0..) {
        let (name, (inputs, results)) = (function.sym_name(ir), function.signature(ir));
        ensure!(
            ir,
            function,
            inputs.len().max(results.len()) <= MAX_PARAMETERS,
            "passes more than {MAX_PARAMETERS} values, which is the limit"
        );
        let convert = |types: &[Type]| {
            types.iter().map(|&ty| Class::of(ir, **function, ty).map(value_type)).collect::<Result<Vec<_>>>()
        };
        types.ty().function(convert(inputs)?, convert(results)?);
        symbols.functions.insert(name, index);
        names.append(index, name);
        if function.is_external(ir) {
            imports.import(Import::MODULE, name, EntityType::Function(index));
        } else {
            declarations.function(index);
        }
    }

    let is_threaded = [HELP, DISMISS].iter().all(|name| symbols.functions.contains_key(name));
    let (mut contents, mut end) = (Vec::new(), LOWEST_ADDRESS);
    for op in module.children(ir).filter_map(|op| op.cast::<DataOp>(ir)) {
        symbols.addresses.insert(op.sym_name(ir), end);
        contents.extend(op.contents(ir).map(|bytes| (end as i32, bytes)));
        end = (end + op.size(ir) as u64).next_multiple_of(ALIGNMENT);
        let limit = MAX_BUFFER_BYTES.min(memory - 1);
        ensure!(ir, op, end <= limit, "takes the module's data past the limit of {limit} bytes");
    }

    let (mut code, mut marks) = (CodeSection::new(), Marks::new());
    for &function in &defined {
        let (body, length, own) = encode_function(ir, function, &symbols, features)?;
        let start = code.function(&body).byte_len() - length;
        marks.extend(own.into_iter().map(|(offset, op)| (start + offset, op)));
    }

    let (mut data, pages) = (DataSection::new(), (end >> PAGE_BITS) + 1);
    for &(address, bytes) in &contents {
        match is_threaded {
            true => data.passive(bytes.iter().copied()),
            false => data.active(0, &ConstExpr::i32_const(address), bytes.iter().copied()),
        };
    }
    let set_up = StartSection { function_index: types.len() };
    if is_threaded {
        types.ty().function([], []);
        declarations.function(set_up.function_index);
        names.append(set_up.function_index, "terrace set up");
        code.function(&set_up_memory(pages, &contents));
    }

    let (mut memories, mut globals, mut exports) = (MemorySection::new(), GlobalSection::new(), ExportSection::new());
    let memory = MemoryType {
        minimum: if is_threaded { 0 } else { pages },
        maximum: Some(memory.min(MAX_MEMORY) >> PAGE_BITS),
        memory64: false,
        shared: is_threaded && features.shared,
        page_size_log2: None,
    };
    match memory.shared {
        true => _ = imports.import(Import::MODULE, MEMORY, memory),
        false => _ = memories.memory(memory),
    }
    globals.global(
        GlobalType { val_type: ValType::I32, mutable: false, shared: false },
        &ConstExpr::i32_const(end as i32),
    );
    exports.export(MEMORY, ExportKind::Memory, 0).export(HEAP_START, ExportKind::Global, 0);
    let for_helpers = [HELP, DISMISS].into_iter().filter(|_| is_threaded).map(String::from);
    for name in manifest.entries.iter().map(|entry| export_name(&entry.name)).chain(for_helpers) {
        let index = symbols
            .functions
            .get(&*name)
            .ok_or_else(|| module.error(ir, format_args!("has no entry point `{name}`")))?;
        exports.export(&name, ExportKind::Func, *index);
    }

    let (mut out, mut name_section) = (Module::new(), NameSection::new());
    name_section.functions(&names);
    let json = serde_json::to_vec(manifest).expect("a manifest is plain data");
    out.section(&types).section(&imports).section(&declarations).section(&memories).section(&globals).section(&exports);
    if is_threaded {
        out.section(&set_up).section(&DataCountSection { count: data.len() });
    }
    let start = out.section(&code).len() - code.byte_len();
    marks.iter_mut().for_each(|(offset, _)| *offset += start);
    out.section(&data).section(&name_section).section(&CustomSection { name: "terrace".into(), data: json.into() });
    Ok(Encoding { bytes: out.finish(), is_shared: memory.shared, marks })
}

/// The start function of a module that each helper instantiates again. Only the first instance finds the
/// memory empty and puts the data in it, so a later one does not undo what calls have written.
fn set_up_memory(pages: u64, contents: &[(i32, &[u8])]) -> Function {
    let mut function = Function::new([]);
    let mut code = function.instructions();
    code.memory_size(0).i32_eqz().if_(BlockType::Empty).i32_const(pages as i32).memory_grow(0).drop();
    for (&(address, bytes), segment) in contents.iter().zip(0..) {
        code.i32_const(address).i32_const(0).i32_const(bytes.len() as i32).memory_init(0, segment);
    }
    code.end().end();
    function
}
