//! `sroa`: splits a small stack buffer into one for each element, which `mem2reg` can then promote.
//!
//! ```mlir
//! %pair = memref.alloca() : memref<2xi32>        %first = memref.alloca() : memref<i32>
//! memref.store %x, %pair[%c0]               =>   %second = memref.alloca() : memref<i32>
//! memref.store %y, %pair[%c1]                    memref.store %x, %first[]
//!                                                memref.store %y, %second[]
//! ```

use std::collections::BTreeMap;

use terrace_dialects::memref::{AllocaOp, row_major};
use terrace_ir::pass::prelude::*;

use super::mem2reg::accesses_of;
use super::window::redirect;

/// The pass.
pub static SROA: Pass = Pass {
    name: "sroa",
    summary: "Splits each stack buffer of up to 16 elements that is only indexed by constants into one for each element.",
    options: &[],
    scope: Scope::Local,
    run: |pass, root| {
        root.find_all(pass).into_iter().for_each(|alloca| _ = split(&mut Builder::rewriting(pass, alloca), alloca));
        Ok(())
    },
};

const MAX_ELEMENTS: i64 = 16;

fn split(b: &mut Builder, alloca: AllocaOp) -> Option<()> {
    let ty = alloca.memref(b).ty(b);
    // A layout could give two indices one element.
    ty.element_count(b).filter(|count| (2..=MAX_ELEMENTS).contains(count) && ty.layout(b).is_none())?;
    let mut elements = BTreeMap::<Vec<i64>, Vec<Operation>>::new();
    for access in accesses_of(b, alloca)? {
        let inside =
            |(index, &size): (&Value, &i64)| index.constant_integer(b).filter(|index| (0..size).contains(index));
        let indices = access.indices.iter().zip(ty.shape(b)).map(inside).collect::<Option<_>>()?;
        elements.entry(indices).or_default().push(access.op);
    }
    let single = row_major(b, ty, &[]);
    for accesses in elements.into_values() {
        let element = AllocaOp::build(b, &[], &[]).returning(&[single]).value();
        for access in accesses {
            // What was promised of an address in the old buffer need not hold in the new.
            b.remove_attribute(access, "alignment");
            redirect(b, access, "memref", element, &[]);
        }
    }
    b.erase(alloca);
    Some(())
}
