//! Seeded property tests. `SEED=n` tries other cases.

use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;
use terrace_ir::IntoAttribute;
use terrace_ir::parse::{parse_attribute, parse_type};
use terrace_ir::print::PrintOptions;

use crate::mangle::mangle;
use crate::random::Random;
use crate::{examples, lenient_context, reprint_or_explain, round_trip};

fn rng() -> Rng {
    Rng::with_seed(std::env::var("SEED").map_or(0, |seed| seed.parse().expect("a seed is a number")))
}

#[test]
fn types_attributes_and_locations_read_back_as_themselves() {
    let ctx = &lenient_context();
    let mut random = Random { ctx, rng: rng() };
    for _ in 0..500 {
        let ty = random.ty(3);
        assert_eq!(parse_type(ctx, &ty.display(ctx)), Ok(ty), "{}", ty.display(ctx));
        for attribute in [random.attribute(3), random.location(3).into_attribute(ctx)] {
            assert_eq!(parse_attribute(ctx, &attribute.display(ctx)), Ok(attribute), "{}", attribute.display(ctx));
        }
    }
}

#[test]
fn aliases_change_nothing() {
    let ctx = &lenient_context();
    let mut random = Random { ctx, rng: rng() };
    let inline = PrintOptions { local_scope: true, debug_info: true, ..PrintOptions::default() };
    for _ in 0..60 {
        let (ty, attribute) = (random.ty(3).display(ctx), random.attribute(3).display(ctx));
        let [outer, inner] = [(); 2].map(|()| random.location(3).into_attribute(ctx).display(ctx));
        let text = format!(
            "\"toy.op\"() ({{\n^bb0(%x: {ty} {inner}):\n}}) {{a = {attribute}, b = distinct[7]<{attribute}>}} : () -> () {outer}"
        );
        for form in round_trip(ctx, &text, true).unwrap_or_else(|error| panic!("{text}\n{error}")) {
            assert_eq!(reprint_or_explain(ctx, &form, &inline), reprint_or_explain(ctx, &text, &inline));
        }
    }
}

#[test]
fn mangled_text_gives_a_diagnostic_or_valid_ir() {
    let (ctx, mut rng) = (&lenient_context(), rng());
    let mut accepted = 0;
    for example in examples::all(ctx) {
        for _ in 0..8 {
            let text = mangle(&mut rng, &example);
            let read = |generic| reprint_or_explain(ctx, &text, &PrintOptions { generic, ..PrintOptions::default() });
            match catch_unwind(AssertUnwindSafe(|| read(false).and_then(|_| read(true)))) {
                Ok(Ok(generic)) => {
                    let again = reprint_or_explain(ctx, &generic, &PrintOptions::default());
                    assert_eq!(again, read(false), "{text}");
                    accepted += 1;
                }
                Ok(Err(message)) => assert!(message.starts_with("test.mlir:"), "{text}\nhas no location: {message}"),
                Err(_) => panic!("that panic came from:\n{text}"),
            }
        }
    }
    assert!(accepted > 100, "too little of the mangled text reaches the printer");
}
