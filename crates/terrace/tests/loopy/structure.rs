//! What each transformation makes of a kernel, and of its loops.

use terrace::Engine;

use crate::{assert_same_results, history, listing};

const LINE: [&str; 2] = ["{ [i]: 0 <= i < n }", "out[i] = a[i] + a[i + 2]"];
const PLANE: [&str; 2] = ["{ [i, j]: 0 <= i < n and 0 <= j < 4 }", "out[i, j] = a[i, j] * b[j]"];
const ROWS: [&str; 2] = ["{ [i, k]: 0 <= i < n and 0 <= k < 6 }", "out[i] = sum(k, a[i, k])"];
const PAIR: [&str; 2] =
    ["{ [i]: 0 <= i < n }", "<> t[i] = 3*a[i] {id=first}\nout[i] = t[i] + 1 {id=second, tags=last}"];

fn kernel([domain, instructions]: [&str; 2]) -> String {
    format!("knl = lp.make_kernel('{domain}', '''{instructions}''')\nknl = lp.add_dtypes(knl, {{'a': np.int32}})\n")
}

/// Each wanted text must come after the one before it, and one that begins with `!` must not be there at all.
fn assert_has(text: &str, wanted: &[&str]) {
    let mut rest = text;
    for part in wanted {
        match part.strip_prefix('!') {
            Some(unwanted) => assert!(!text.contains(unwanted), "`{unwanted}` is in\n{text}"),
            None => rest = rest.split_once(part).unwrap_or_else(|| panic!("`{part}` is not in its place in\n{text}")).1,
        }
    }
}

/// Applies some calls, each without its `lp.` and its `knl`, and checks the kernel, its generated code and its results.
fn check(base: [&str; 2], calls: &[&str], in_kernel: &[&str], in_code: &[&str]) {
    let line = |call: &&str| format!("knl = lp.{}\n", call.replacen('(', "(knl, ", 1));
    check_script(&kernel(base), &calls.iter().map(line).collect::<String>(), in_kernel, in_code);
}

fn check_script(plain: &str, more: &str, in_kernel: &[&str], in_code: &[&str]) {
    let script = format!("{plain}{more}");
    let history = history(&script);
    assert_eq!(history.failure, None, "{script}");
    assert_has(&listing(&history), in_kernel);
    assert_has(&history.steps.iter().find(|step| step.name == "generate").unwrap().form.listing().text, in_code);
    assert_same_results(plain, &script, Engine::Wasm);
    let code = history.steps.last().unwrap().form.listing().text;
    let reading = terrace::tirx::read(terrace::Source::new("code.tir.py", &code), &terrace::tirx::Registry::standard());
    assert_eq!(reading.err(), None, "{code}");
}

#[test]
fn split_iname() {
    let in_code = ["for i_outer in range((n + 3) // 4)", "for i_inner in range(T.min(4, n - 4 * i_outer))", "!if "];
    check(LINE, &["split_iname('i', 4)"], &["[i_outer, i_inner]", "out[i_inner + 4*i_outer]"], &in_code);
    let within = ["for i\n", "t[i] =", "for tile, item\n", "out[item + 2*tile]"];
    check(PAIR, &["split_iname('i', 2, 'tile', 'item', within='tag:last')"], &within, &["for i in", "for tile in"]);
}

#[test]
fn slabs_leave_the_bulk_without_a_guard() {
    let in_code =
        ["range((n + 3) // 4 - 1):\n        for i_inner in T.unroll(4):\n            out[", "T.unroll(4)", "if "];
    check(LINE, &["split_iname('i', 4, inner_tag='unr', slabs=(0, 1))"], &["slabs:", "i_outer: 0, 1"], &in_code);
}

#[test]
fn chunk_iname() {
    let in_kernel = ["0 <= i_outer <= 2", "minimum(i_outer, "];
    check(LINE, &["chunk_iname('i', 3, outer_tag='g.0')"], &in_kernel, &["\"blockIdx.x\", 3)", "for i_inner in"]);
}

#[test]
fn join_inames() {
    check(
        PLANE,
        &["join_inames(['i', 'j'], 'ij')"],
        &["{ [ij] :", "out[ij // 4, "],
        &["for ij in range(4 * n)", "!for j", "!if "],
    );
}

#[test]
fn unrolled_and_vector_tags() {
    check(PLANE, &["tag_inames('j:unr')"], &["j: unr"], &["for j in T.unroll(4)"]);
    check(PLANE, &["tag_inames({'j': 'vec'})"], &["j: vec"], &["for j in T.vectorized(4)"]);
    let ctx = terrace::context();
    let script = kernel(PLANE) + "knl = lp.tag_inames(knl, 'i:g.0, j:vec')";
    let module = terrace::Module::parse(&ctx, terrace::Source::new("test.loopy.py", &script)).unwrap();
    assert_has(&module.print(&Default::default()), &["scf.parallel", "arith.mulf", "vector<4xf64>", "!scf.for"]);
}

#[test]
fn ilp_runs_each_instruction_by_itself() {
    let base = [PLANE[0], "<> t = a[i, j]\nout[i, j] = t*t"];
    let in_code = ["T.Tensor((4,)", "T.unroll(4)", "t[j] = ", "T.unroll(4)", "= t[j_1] * t[j_1]"];
    check(base, &["tag_inames('j:ilp')"], &["j: ilp"], &in_code);
}

#[test]
fn hardware_tags() {
    let in_code = ["\"blockIdx.x\", (n + 3) // 4)", "\"threadIdx.x\", 4)", "if i_inner + 4 * i_outer < n:", "!for "];
    check(
        LINE,
        &["split_iname('i', 4, outer_tag='g.0', inner_tag='l.0')"],
        &["i_inner: l.0", "i_outer: g.0"],
        &in_code,
    );
    let in_code = ["scope=\"shared\"", "\"threadIdx.x\", 6)", "shares_k[k] = a[i, k]", "gpu_storage_sync", "if k == 0"];
    check(ROWS, &["tag_inames('i:g.0, k:l.0')"], &["k: l.0"], &in_code);
}

#[test]
fn prioritize_loops() {
    check(PLANE, &[], &["!priorities"], &["for i in", "for j in"]);
    check(PLANE, &["prioritize_loops('j, i')"], &["priorities:", "j, i"], &["for j in", "for i in"]);
}

#[test]
fn duplicate_and_rename_inames() {
    let duplicate = "duplicate_inames('i', 'writes:out and not id:first', new_inames=['again'])";
    check(PAIR, &[duplicate], &["for i\n", "for again\n", "out[again]"], &["for i in", "t[i] =", "for again in"]);
    let rejoined = ["for i in", "t[i] =", "out[i] =", "!again"];
    check(PAIR, &[duplicate, "rename_iname('again', 'i', existing_ok=True)"], &["!again"], &rejoined);
    check(PAIR, &["rename_iname('i', 'cell')"], &["[cell]", "t[cell]"], &["for cell in", "!for i "]);
}

#[test]
fn fix_parameters() {
    check(LINE, &["fix_parameters(n=11)"], &["a: int32[13]", "0 <= i <= 10", "!n:"], &["for i in range(11)"]);
}

#[test]
fn assume_removes_a_guard() {
    let split = "split_iname('i', 11, inner_tag='unr')";
    check(LINE, &[split], &["!assumptions"], &["if "]);
    check(LINE, &["assume('n mod 11 = 0')", split], &["assumptions:", "n mod 11 = 0"], &["assert ", "!if "]);
}

#[test]
fn types_are_given_and_inferred() {
    check(PAIR, &[], &["a: int32[n]", "out: auto[n]", "t: auto[n]"], &["out: T.Tensor((n,), T.int32)"]);
    check(PAIR, &["add_and_infer_dtypes({})"], &["out: int32[n]", "t: int32[n]"], &[]);
    let typed = history(&(kernel(PLANE) + "knl = lp.add_and_infer_dtypes(knl, {'b': 'complex64'})"));
    assert_has(&listing(&typed), &["out: complex128[n, 4]"]);
}

#[test]
fn extract_subst() {
    let base = [LINE[0], "out[i] = 5*a[i]*a[i] + a[i + 1]*a[i + 1]"];
    let in_kernel = ["square(p) := a[p]*a[p]", "out[i] = square(i)*5 + square(i + 1)"];
    check(base, &["extract_subst('square', 'a[p]*a[p]', parameters='p')"], &in_kernel, &["!square"]);
}

#[test]
fn assignment_to_subst() {
    check(
        PAIR,
        &["assignment_to_subst('t')"],
        &["t_subst(i) := 3*a[i]", "t_subst(i) + 1", "!temporaries"],
        &["!alloc"],
    );
}

#[test]
fn precompute() {
    let base = [LINE[0], "f(p) := a[p]*a[p]\nout[i] = f(i) + f(i + 1)"];
    let in_kernel = ["f_0: auto[5]", "f_0[p] = a[", "= f_0[i_inner] + f_0[i_inner + 1]", "!rules"];
    let in_code = ["for i_outer in", "for p in range(T.min(5, ", "for i_inner in", "!if "];
    check(base, &["split_iname('i', 4)", "precompute('f', 'i_inner')"], &in_kernel, &in_code);
}

#[test]
fn add_prefetch() {
    check(
        PLANE,
        &["add_prefetch('b', ['j'])"],
        &["b_fetch: auto[4]", "a[i, j]*b_fetch[j]"],
        &["b_fetch[b_dim_0] =", "for i in"],
    );
    check(PLANE, &["add_prefetch('a')"], &["a_fetch: int32,", "a_fetch = a[i, j]"], &[]);
    let calls =
        ["split_iname('i', 4, outer_tag='g.0', inner_tag='l.0')", "add_prefetch('a', 'i_inner', default_tag='l.auto')"];
    let in_code =
        ["T.Tensor((6,), T.int32, scope=\"shared\")", "\"threadIdx.x\", 4)", "a_fetch[", "gpu_storage_sync", "out["];
    check(LINE, &calls, &["a_fetch: int32[6]", "a_dim_0_inner: l.0"], &in_code);
}

#[test]
fn a_fetch_keeps_the_condition_that_makes_it_safe() {
    let base = [LINE[0], "out[i] = a[i*i] if i*i < 8 else -1"];
    check(base, &["add_prefetch('a')"], &["a_fetch = a[i*i]", "if=i*i < 8"], &[]);
}

#[test]
fn a_tag_picks_the_uses_to_fetch() {
    let base = [PLANE[0], "out[i, j] = a$near[i, j] - a[i, j + 4]"];
    check(base, &["add_prefetch('a$near', 'j')"], &["a_near_fetch: int32[4]", "a_near_fetch[j] - a[i, j + 4]"], &[]);
}

#[test]
fn buffer_array() {
    let base = [ROWS[0], "out[i] = out[i] + a[i, k]"];
    let in_code =
        ["for i in", "out_buf[()] = out[i]", "for k in", "out_buf[()] = out_buf[()] +", "out[i] = out_buf[()]"];
    check(base, &["buffer_array('out', [])"], &["out_buf = out[i]", "out[i] = out_buf"], &in_code);
}

#[test]
fn tag_array_axes() {
    let strides = |tags: &str| {
        let history = history(&format!("{}knl = lp.tag_array_axes(knl, 'a', '{tags}')", kernel(PLANE)));
        let terrace::frontends::Form::Kernel(program) = &history.steps[2].form else { panic!("it is a kernel") };
        program.entry().argument_table()[1][4].clone()
    };
    assert_eq!(
        ["c,c", "f,f", "N0,N1", "c,sep", "vec,c", "stride:9,stride:2"].map(strides),
        ["4, 1", "1, n", "1, n", "1, n", "1, n", "9, 2"]
    );
    check(PLANE, &["tag_array_axes('a', 'c,sep')"], &["a: int32[n, 4] as (N1, sep)"], &["T.Iter(n, 1, "]);
}

#[test]
fn set_temporary_address_space() {
    let calls = ["tag_inames('i:g.0, j:l.0')", "add_prefetch('b', 'j', fetch_outer_inames='i')"];
    check(PLANE, &calls, &["b_fetch: auto[4], temporary"], &["\"threadIdx.x\"", "scope=\"local\"", "!sync"]);
    let calls = [calls[0], calls[1], "set_temporary_address_space('b_fetch', 'local')"];
    check(
        PLANE,
        &calls,
        &["local temporary"],
        &["scope=\"shared\"", "\"threadIdx.x\"", "if j == 0", "gpu_storage_sync"],
    );
}

#[test]
fn fuse_kernels() {
    let whole = kernel([LINE[0], "mid[i] = 3*a[i]\nout[i] = mid[i] + 1"]);
    let fused = "one = lp.make_kernel('{ [i]: 0 <= i < n }', '<> t = 3*a[i]\\nmid[i] = t', name='one')
two = lp.make_kernel('{ [i]: 0 <= i < n }', '<> t = mid[i]\\nout[i] = t + 1', name='two')
knl = lp.add_dtypes(lp.fuse_kernels([one, two], data_flow=[('mid', 0, 1)]), {'a': np.int32})";
    let in_code = ["for i in", "t[()] = 3 * a[i]", "t_0[()] = mid[i]", "!for i_1"];
    check_script(&whole, fused, &["kernel one_and_two", "t_0 = mid[i]  {id=insn_1, dep=insn_0}"], &in_code);
}

#[test]
fn merge_and_inline_callable_kernel() {
    let called = "twice = lp.make_function('{ [p]: 0 <= p < 4 }', 'y[p] = 2*x[p]', name='twice')
knl = lp.make_kernel('{ [i, j]: 0 <= i < n and 0 <= j < 4 }', '[j]: out[i, j] = twice([j]: a[i, j])')
knl = lp.add_dtypes(lp.merge([knl, twice]), {'a': np.int32})\n";
    let plain = kernel([PLANE[0], "out[i, j] = 2*a[i, j]"]);
    check_script(
        &plain,
        called,
        &["kernel loopy_kernel", "kernel twice"],
        &["def twice_int32_int32", "Module.twice_int32_int32("],
    );
    let inlined = format!("{called}knl = lp.inline_callable_kernel(knl, 'twice')");
    check_script(
        &plain,
        &inlined,
        &["out[i, twic_p] = 2*a[i, twic_p]", "!kernel twice"],
        &["for twic_p in", "!Module"],
    );
}

#[test]
fn split_reductions() {
    let calls = ["split_iname('k', 3)", "split_reduction_outward('k_inner')"];
    check(ROWS, &calls, &["sum(k_inner, sum(k_outer, "], &["for k_inner in", "for k_outer in"]);
}

#[test]
fn barriers_and_dependencies_are_added() {
    let base = [LINE[0], "mid[i] = a[i] {id=first}\nout[i] = mid[n - 1 - i] {id=second}"];
    let plain = kernel(base) + "knl = lp.duplicate_inames(knl, 'i', 'id:second', ['j'])\n";
    let more = "knl = lp.tag_inames(knl, 'i:g.0, j:g.0')\nknl = lp.add_barrier(knl, 'id:first', 'id:second')";
    check_script(
        &plain,
        more,
        &["dep=barrier:first", "... gbarrier  {id=barrier, dep=first}"],
        &["blockIdx", "mid[i] =", "blockIdx"],
    );
    let base = [LINE[0], "mid[i] = a[i] {id=first}\nout[i] = a[i] {id=second}"];
    check(base, &["add_dependency('id:first', 'id:second')"], &["dep=second"], &["out[i] =", "mid[i] ="]);
    check(base, &["set_instruction_priority('id:second', 1)"], &["priority=1"], &["out[i] =", "mid[i] ="]);
}

#[test]
fn a_condition_is_tested_once_and_outside_the_loops_that_it_does_not_depend_on() {
    let base = [PLANE[0], "for i, j\nif a[i, 0] != 12345\nout[i, j] = a[i, j]\nmid[i, j] = 1\nend\nend"];
    check(
        base,
        &[],
        &[],
        &[
            "for i in",
            "if not a[i, 0] == 12345:\n            for j in range(4):\n                out[i, j] = a[i, j]\n                mid[",
        ],
    );
}
