//! Blocks that branch to each other at random, so that many graphs are irreducible. Each block
//! spends one unit of fuel, and the run ends when that is gone.

use crate::text::Program;

pub fn program(p: &Program) {
    let count = p.random().usize(1..9);
    p.line("func.func @main(%seed: i32) -> i32 {");
    let [zero, one, fuel] = [0, 1, 60].map(|value| p.constant(value, "i32"));
    p.line(format!("cf.br ^b0(%seed, {one}, {fuel} : i32, i32, i32)"));
    for block in 0..count {
        let [x, y, fuel] = [(); 3].map(|()| p.name());
        p.line(format!("^b{block}({x}: i32, {y}: i32, {fuel}: i32):"));
        let (factor, bit) = (p.random().i32(..) | 1, p.random().u32(8..28));
        let (factor, bit) = (p.constant(factor, "i32"), p.constant(bit, "i32"));
        let product = p.value(format!("arith.muli {x}, {factor} : i32"));
        let mixed = p.value(format!("arith.addi {product}, {y} : i32"));
        let left = p.value(format!("arith.subi {fuel}, {one} : i32"));
        let is_spent = p.value(format!("arith.cmpi sle, {left}, {zero} : i32"));
        p.line(format!("cf.cond_br {is_spent}, ^end({mixed} : i32), ^go{block}\n^go{block}:"));
        let choice = p.value(format!("arith.shrui {mixed}, {bit} : i32"));
        let [first, second, third] = [(); 3].map(|()| {
            // Swapping the arguments shows whether they are all read before any is written.
            let arguments = p.pick(&[[&mixed, &x], [&y, &x], [&x, &mixed]]);
            format!("^b{}({}, {}, {left} : i32, i32, i32)", p.random().usize(..count), arguments[0], arguments[1])
        });
        let branch = match p.random().u8(..4) {
            0 => format!("cf.br {first}"),
            1 => format!(
                "cf.switch {} : i2, [default: {first}, 1: {second}, -2: {third}]",
                p.value(format!("arith.trunci {choice} : i32 to i2"))
            ),
            _ => format!("cf.cond_br {}, {first}, {second}", p.value(format!("arith.trunci {choice} : i32 to i1"))),
        };
        p.line(branch);
    }
    p.line("^end(%result: i32):\nreturn %result : i32\n}");
}
