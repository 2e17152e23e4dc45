//! Branches, loops, calls, tuples and tokens.

use terrace_dialects::sdy;

use super::prelude::*;
use crate::meaning::control::{call, function};

meanings! {
    IfOp => |e, op| {
        let branch = if e.element(op.pred(e.ir))?.is_true() { op.true_branch(e.ir) } else { op.false_branch(e.ir) };
        e.region(branch, Data::new())
    },
    CaseOp => |e, op| {
        let (index, branches) = (e.element(op.index(e.ir))?.index() as u64, op.branches(e.ir));
        e.region(branches[index.min(branches.len() as u64 - 1) as usize], Data::new())
    },
    WhileOp => |e, op| {
        let mut carried = e.take_all(*op, op.initial(e.ir));
        while observe(e.region(op.cond(e.ir), carried.clone())?.remove(0).into_view()?.load(&[])?.lane(0), "this branches on")? != 0 {
            // What the condition still holds would have to be copied before the body could update it.
            op.cond(e.ir).arguments(e.ir).iter().for_each(|&argument| e.forget(argument));
            carried = e.region(op.body(e.ir), carried)?;
        }
        Ok(carried)
    },
    chlo::ScanOp => scan,
    CompositeOp => |e, op| {
        let decomposition = function(e, *op, op.decomposition(e.ir));
        call(e, *op, decomposition, op.inputs(e.ir))
    },
    OptimizationBarrierOp => |e, op| Ok(e.take_all(*op, op.inputs(e.ir))),
    sdy::ShardingConstraintOp => |e, op| Ok(e.take_all(*op, &[op.input(e.ir)])),
    sdy::ReshardOp => |e, op| Ok(e.take_all(*op, &[op.input(e.ir)])),
    sdy::ShardingGroupOp => |_, _| Ok(Data::new()),
    TupleOp => |e, op| give(Datum::Tuple(e.take_all(*op, op.members(e.ir))[..].into())),
    GetTupleElementOp => |e, op| match e.get(op.operand(e.ir)) {
        Datum::Tuple(members) => give(members[op.index(e.ir) as usize].clone()),
        poison => give(poison.clone()),
    },
    // Everything happens in order, so a token has nothing to say.
    CreateTokenOp => |_, _| give(Datum::Tuple([].into())),
    AfterAllOp => |_, _| give(Datum::Tuple([].into())),
    ReplicaIdOp => |e, op| give(e.array(*op, &[], [Ok(0)])?),
    PartitionIdOp => |e, op| give(e.array(*op, &[], [Ok(0)])?),
}

fn scan(e: &mut Evaluator, op: chlo::ScanOp) -> Outcome<Data> {
    let (ir, along) = (e.ir, op.dimension(e.ir) as usize);
    let (body, mut carried) = (op.body(ir), e.take_all(*op, op.inits(ir)));
    let inputs: Vec<_> = op.inputs(ir).iter().map(|&input| e.view(input)).collect::<Outcome<_>>()?;
    let stacked: Vec<_> = op.result_types(ir)[..op.results(ir).len() - carried.len()].into();
    let lengths = inputs.iter().map(|input| input.sizes[along]).chain(op.scan_dim_size(ir));
    let length = lengths.chain(stacked.iter().map(|ty| ty.shape(ir)[along])).next().unwrap_or(0);
    inputs.iter().try_for_each(|input| require_equal(&[input.sizes[along]], &[length]))?;
    let allocate = |e: &Evaluator, ty: Type, slice: &[i64]| {
        e.fresh(*op, ty, &[&slice[..along], &[length], &slice[along..]].concat())
    };
    let mut outputs = Vec::new();
    for step in 0..length {
        let slice = |whole: &BufferView| {
            let is_scanned: Vec<_> = (0..whole.sizes.len()).map(|dimension| dimension == along).collect();
            let index = if op.is_reverse(ir) { length - 1 - step } else { step };
            BufferView { offset: whole.offset + index * whole.strides[along], ..whole.clone() }.without(&is_scanned)
        };
        for (position, (input, argument)) in inputs.iter().map(|input| slice(input)).zip(body.arguments(ir)).enumerate()
        {
            let copy = e.fresh(*op, argument.ty(ir), &input.sizes)?;
            copy.copy_from(&input).map(|()| carried.insert(position, copy.into()))?;
        }
        carried = e.region(body, carried)?;
        for (position, (part, &ty)) in carried.drain(..stacked.len()).zip(&stacked).enumerate() {
            let part = part.into_view()?;
            if step == 0 {
                outputs.push(allocate(e, ty, &part.sizes)?);
            }
            slice(&outputs[position]).copy_from(&part)?;
        }
    }
    for &ty in &stacked[outputs.len()..] {
        outputs.push(e.fresh(*op, ty, &ty.shape(ir).iter().map(|&size| size.max(0)).collect::<Sizes>())?);
    }
    Ok(outputs.into_iter().map(Datum::from).chain(carried).collect())
}
