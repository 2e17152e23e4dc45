//! Each field of a rule's context does its job.

use terrace::dialects::stablehlo::ElementwiseBuilder;
use terrace::ir::{Builder, Result, Values};
use terrace::jaxpr::RuleContext;

use crate::Lowering;

const UNARY: &str = "{ lambda ; x:f32[2]. let y:f32[2] = own x in (y,) }";

fn negate(b: &mut Builder, ctx: &RuleContext) -> Result<Values> {
    Ok(ctx.inputs.iter().map(|&input| b.negate(input)).collect())
}

fn print(text: &str) -> String {
    format!("debug_print[fmt={text} {{}} has_placeholders=True in_tree=PyTreeDef(((*,), {{}})) ordered=True]")
}

#[test]
fn a_shared_jaxpr_and_a_shared_expansion_are_lowered_once() {
    let jaxpr = "let wave = { lambda ; a:f32[]. let b:f32[] = sin a in (b,) } in
        { lambda ; x:f32[] k:key<fry>[]. let
            y:f32[] = jit[name=wave jaxpr=wave] x
            z:f32[] = jit[name=wave jaxpr=wave] y
            l:key<fry>[] = random_fold_in k 1:u32[]
            m:key<fry>[] = random_fold_in l 2:u32[]
          in (z, m) }";
    let text = Lowering::standard().text(jaxpr).unwrap();
    let counts = ["stablehlo.sine", "call @wave(", "stablehlo.while", "call @threefry2x32("]
        .map(|part| text.matches(part).count());
    assert_eq!(counts, [1, 2, 1, 2], "{text}");
}

#[test]
fn locations_have_the_name_stack_and_the_traceback() {
    let jaxpr = "{ lambda ; x:f32[2]. let
y:f32[2] = jit[name=f jaxpr={ lambda ; a:f32[2]. let
b:f32[2] = scan[length=2 num_carry=0 num_consts=0 reverse=False jaxpr={ lambda ; c:f32[]. let
d:f32[] = sin c in (d,) }] a in (b,) }] x in (y,) }";
    let text = Lowering::standard().text(jaxpr).unwrap();
    for part in ["\"jit(f)/while/body/sin\"(", "callsite(", "\"f.jaxpr\":4:11", "\"f.jaxpr\":3:12", "\"f.jaxpr\":2:12"]
    {
        assert!(text.contains(part), "{part}\n{text}");
    }
}

#[test]
fn what_a_rule_gives_is_checked() {
    let mut lowering = Lowering::standard();
    lowering.rules.register("own", "", |b, ctx| Ok([b.is_finite(ctx.inputs[0])][..].into()));
    assert!(
        lowering.text(UNARY).unwrap_err().contains("`own` of f32[2] gives tensor<2xi1>, but the equation says f32[2]")
    );
    lowering.rules.register("own", "", |_, _| Ok(Values::new()));
    assert!(lowering.text(UNARY).unwrap_err().contains("gives nothing"));
    lowering.rules.register("own", "", negate);
    assert!(lowering.text(&UNARY.replace("own", "own[ordered=True]")).unwrap_err().contains("its rule gives no token"));
}

#[test]
fn tokens_keep_effects_in_order() {
    let [first, test, odd, step, last] = ["first", "test", "odd", "step", "last"].map(print);
    let jaxpr = format!(
        "{{ lambda ; x:i32[]. let
            {first} x
            y:i32[] = while[body_nconsts=0 cond_nconsts=0
              cond_jaxpr={{ lambda ; a:i32[]. let {test} a; b:bool[] = lt a 2:i32[] in (b,) }}
              body_jaxpr={{ lambda ; a:i32[]. let
                  cond[branches=({{ lambda ; c:i32[]. let  in () }} {{ lambda ; c:i32[]. let {odd} c in () }})] a a
                  b:i32[] = add a 1:i32[]
                in (b,) }}] x
            z:i32[] = scan[length=2 num_carry=1 num_consts=0 reverse=False
              jaxpr={{ lambda ; a:i32[]. let {step} a; b:i32[] = mul a a in (b,) }}] y
            {last} z
          in () }}"
    );
    let lowering = Lowering::standard();
    assert_eq!(lowering.run(&jaxpr, &["0"]), ["first 0\ntest 0\ntest 1\nodd 1\ntest 2\nstep 2\nstep 4\nlast 16\n"]);
    assert_eq!(lowering.text(&jaxpr).unwrap().matches("stablehlo.create_token").count(), 1, "there is one chain");
}

#[test]
fn a_constant_is_lowered_once() {
    let jaxpr = "{ lambda ; x:f32[]. let y:f32[] = mul x 2.5:f32[]; z:f32[] = add y 2.5:f32[] in (z,) }";
    assert_eq!(Lowering::standard().text(jaxpr).unwrap().matches("stablehlo.constant").count(), 1);
}

#[test]
fn one_polymorphic_module_runs_at_many_sizes_and_checks_them() {
    let jaxpr = "{ lambda ; x:i32[2*n] y:i32[n]. let
        s:i32[] t:i32[2*n] = scan[length=2*n num_carry=1 num_consts=0 reverse=True
          jaxpr={ lambda ; a:i32[] b:i32[]. let c:i32[] = add a b in (c, c) }] 0:i32[] x
      in (t,) }";
    let outcomes = Lowering::standard()
        .run(jaxpr, &["[1, 2]; [0]", "[1, 2, 3, 4]; [0, 0]", "[1, 2, 3]; [0]", "[1, 2]; [0, 0]", "[1]; [0]"]);
    assert_eq!(outcomes[..2], ["[3, 2]", "[10, 9, 7, 4]"]);
    assert!(outcomes[2].contains("has the size 3, but must be `2*n`, which is 2"), "{outcomes:?}");
    assert!(outcomes[3].contains("has the size 2, but must be `n`, which is 1"), "{outcomes:?}");
    assert!(outcomes[4].contains("`n` must be at least 1"), "{outcomes:?}");
}

#[test]
fn the_context_of_an_equation_reaches_its_operations() {
    let mut lowering = Lowering::standard();
    lowering.options.equation.xla_metadata.push(("group".into(), "7".into()));
    let text = lowering.text(&UNARY.replace("own", "sin")).unwrap();
    assert!(text.contains("mhlo.frontend_attributes = {group = \"7\"}"), "{text}");
}

#[test]
fn each_platform_has_its_rule_and_its_branch() {
    let jaxpr = "{ lambda ; x:f32[2]. let
        y:f32[2] = own x
        i:i32[] = platform_index[platforms=(('rocm',), ('tpu',), None)]
        z:f32[2] = cond[branches_platforms=(('rocm',), ('tpu',), None) branches=(
          { lambda ; a:f32[2]. let b:f32[2] = unheard_of a in (b,) }
          { lambda ; a:f32[2]. let b:f32[2] = tpu_only a in (b,) }
          { lambda ; a:f32[2]. let b:f32[2] = add a a in (b,) })] i x
      in (y, i, z) }";
    let mut lowering = Lowering::standard();
    lowering.rules.register("own", "", |_, ctx| Ok(ctx.inputs.into()));
    lowering.rules.register_for("cuda", "own", "", negate);
    lowering.rules.register_for("tpu", "tpu_only", "", negate);
    assert!(!lowering.text(jaxpr).unwrap().contains("stablehlo.case"));
    lowering.options.platforms = ["cpu", "cuda", "tpu"].map(String::from).into();
    let outcomes = lowering.run(jaxpr, &["0; [1.5, 2.5]", "1; [1.5, 2.5]", "2; [1.5, 2.5]"]);
    assert_eq!(outcomes, ["[1.5, 2.5] 2 [3.0, 5.0]", "[-1.5, -2.5] 2 [3.0, 5.0]", "[1.5, 2.5] 1 [-1.5, -2.5]"]);
}

#[test]
fn forward_compatibility_avoids_new_operations() {
    let (mut lowering, jaxpr) = (Lowering::standard(), UNARY.replace("own", "tan"));
    assert!(lowering.text(&jaxpr).unwrap().contains("stablehlo.tan"));
    lowering.options.is_forward_compatible = true;
    let text = lowering.text(&jaxpr).unwrap();
    assert!(!text.contains("stablehlo.tan") && text.contains("stablehlo.cosine"), "{text}");
}

#[test]
fn a_rule_can_pass_on_a_copy_with_fields_replaced() {
    let mut lowering = Lowering::standard();
    lowering.rules.register("own", "", |b, ctx| {
        let (inputs, avals_in) = (&[ctx.inputs[0], negate(b, ctx)?[0]], &[ctx.avals_in, ctx.avals_in].concat());
        RuleContext { inputs, avals_in, ..*ctx }
            .expand(b, "{ lambda ; a:f32[2] b:f32[2]. let c:f32[2] = mul a b in (c,) }")
    });
    assert_eq!(lowering.run(UNARY, &["[1.5, 0.5]"]), ["[-2.25, -0.25]"]);
}

#[test]
fn omitted_constants_are_extra_inputs() {
    let jaxpr = "{ lambda outer:i32[2]; x:i32[2]. let
        y:i32[2] = jit[name=f jaxpr={ lambda inner:i32[2]; a:i32[2]. let b:i32[2] = mul a inner in (b,) }] x
        z:i32[2] = add y outer
      in (z,) }";
    assert_eq!(Lowering::standard().run(jaxpr, &["[1, 2]; [10, 10]; [3, 4]"]), ["[13, 24]"]);
}
