//! Structured operations that are built rather than read, seen through their common interface.

use terrace_dialects::arith::ArithBuilder;
use terrace_dialects::func::FuncOp;
use terrace_dialects::linalg::IteratorType::{Parallel, Reduction};
use terrace_dialects::linalg::{LinalgBuilder, MatmulOp, SubOp};
use terrace_ir::parse::{Source, parse_module};
use terrace_ir::prelude::*;

#[test]
fn built_operations_verify_and_describe_their_loops() {
    let ctx = terrace_dialects::context();
    let text =
        "func.func @f(%a: tensor<4x?xi8>, %b: tensor<?x2xi8>, %c: tensor<4x2xf32>, %d: tensor<2x4xf32>) { return }";
    let (mut ir, module) = parse_module(&ctx, Source::new("test", text)).unwrap();
    let entry = module.find_all::<FuncOp>(&ir)[0].regions(&ir)[0].entry(&ir).unwrap();
    let &[lhs, rhs, tall, wide] = entry.arguments(&ir) else { unreachable!() };
    let point = InsertionPoint::at_start(&ir, entry);
    let b = &mut Builder::new(&mut ir, point, Location::UNKNOWN);

    let product = b.named::<MatmulOp>(&[lhs, rhs], tall, &[]).unwrap();
    assert_eq!(product.iterator_types(b), [Parallel, Parallel, Reduction]);
    assert_eq!(product.static_loop_ranges(b), [4, 2, DYNAMIC]);
    assert_eq!(product.loop_dimensions(b)[2], (lhs, 1));

    let transposed = b.transpose(product.result(b), wide, &[1, 0]);
    assert_eq!(transposed.indexing_maps(b), [AffineMap::projection(2, [1, 0]), AffineMap::identity(2)]);

    let doubled = b.generic(&[], &[wide], &[AffineMap::identity(2)], &[Parallel; 2], |b, elements| {
        smallvec![b.addf(elements[0], elements[0])]
    });
    assert_eq!(doubled.outputs(b), [wide]);

    assert!(b.named::<SubOp>(&[lhs, tall], tall, &[]).is_err());
    terrace_ir::verify(&ir, module).unwrap();
}
