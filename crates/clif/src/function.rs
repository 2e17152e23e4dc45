//! One function: its blocks, branches and calls. Both forms are SSA with block arguments, so they map one to one.

use cranelift_codegen::ir::{self as clif, AbiParam, BlockArg, InstBuilder, MemFlagsData};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use cranelift_module::{Linkage, Module};
use terrace_dialects::func::{CallOp, FuncOp};
use terrace_dialects::machine::{AddressOp, Class, GemmOp, Opcode, StoreOp};
use terrace_host::threads::{NOTIFY, WAIT};
use terrace_ir::ControlFlowGraph;
use terrace_ir::declare::Wrap;
use terrace_ir::prelude::*;

use crate::instruction::{store, value};
use crate::{GEMM, Symbols, clif_type, failed};

pub fn translate(
    ir: &Ir,
    function: FuncOp,
    symbols: &Symbols,
    target: &mut dyn Module,
    out: &mut clif::Function,
    scratch: &mut FunctionBuilderContext,
) -> Result {
    let (mut b, graph) = (FunctionBuilder::new(out, scratch), ControlFlowGraph::new(ir, function.body(ir)));
    let (mut blocks, mut values) = (HashMap::default(), HashMap::<Value, clif::Value>::default());
    for &block in &graph.blocks {
        let new = *blocks.entry(block).or_insert(b.create_block());
        for &argument in block.arguments(ir) {
            values.insert(argument, b.append_block_param(new, clif_type(Class::of(ir, *function, argument.ty(ir))?)));
        }
    }
    for block in &graph.blocks {
        b.switch_to_block(blocks[block]);
        for op in block.operations(ir) {
            b.set_srcloc(clif::SourceLoc::new(op.index() as u32));
            let operands: SmallVec<[_; 4]> = op.operands(ir).iter().map(|operand| values[operand]).collect();
            let edge = |index| {
                let arguments: SmallVec<[_; 4]> =
                    op.successor_operands(ir, index).iter().map(|operand| BlockArg::from(values[operand])).collect();
                (blocks[&op.successors(ir)[index]], arguments)
            };
            let mut results = SmallVec::<[_; 2]>::new();
            match Opcode::of(ir, op)? {
                Opcode::Jump => _ = b.ins().jump(edge(0).0, &edge(0).1),
                Opcode::Branch => _ = b.ins().brif(operands[0], edge(0).0, &edge(0).1, edge(1).0, &edge(1).1),
                Opcode::Return => _ = b.ins().return_(&operands),
                Opcode::Store => store(ir, &mut b, StoreOp::wrap(op), operands[0], operands[1]),
                Opcode::Copy => b.call_memmove(target.target_config(), operands[0], operands[1], operands[2]),
                Opcode::AtomicStore => _ = b.ins().atomic_store(MemFlagsData::trusted(), operands[1], operands[0]),
                opcode @ (Opcode::Wait | Opcode::Notify | Opcode::Gemm) => {
                    let name = match opcode {
                        Opcode::Wait => WAIT,
                        Opcode::Notify => NOTIFY,
                        _ => GEMM[usize::from(GemmOp::wrap(op).bits(ir) == 64)],
                    };
                    let mut signature = target.make_signature();
                    signature
                        .params
                        .extend(operands.iter().map(|&operand| AbiParam::new(b.func.dfg.value_type(operand))));
                    let id = target
                        .declare_function(name, Linkage::Import, &signature)
                        .map_err(|error| failed(ir, op, error))?;
                    let callee = target.declare_func_in_func(id, b.func);
                    b.ins().call(callee, &operands);
                }
                Opcode::Address => {
                    let data = target.declare_data_in_func(symbols.data[AddressOp::wrap(op).symbol(ir)], b.func);
                    results.push(b.ins().symbol_value(target.target_config().pointer_type(), data));
                }
                Opcode::Call => {
                    let name = CallOp::wrap(op).callee(ir);
                    let id = symbols.functions.get(name).ok_or_else(|| {
                        Diagnostic::error_at(ir, op.location(ir), format_args!("`@{name}` has no body to run"))
                    })?;
                    let callee = target.declare_func_in_func(*id, b.func);
                    let call = b.ins().call(callee, &operands);
                    results.extend_from_slice(b.inst_results(call));
                }
                opcode => results.push(value(ir, &mut b, op, opcode, &operands, target.isa())?),
            }
            values.extend(op.results(ir).zip(results));
        }
    }
    b.seal_all_blocks();
    b.finalize(target.target_config());
    Ok(())
}
