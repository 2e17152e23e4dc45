//! A kernel whose result is not defined, and text that is not one, get a message at their place.

use crate::{kernel, lower};

const LINE: &str = "[i]: 0 <= i < n";
const PLANE: &str = "[i, j]: 0 <= i, j < 4";

/// Each case is a domain, instructions, more of the script, and the start of the error, which is empty if there is none.
fn check(cases: &[[&str; 4]]) {
    let ctx = terrace_dialects::context();
    let wrong = cases.iter().filter_map(|[domain, instructions, more, wanted]| {
        let script = kernel(domain, instructions, more);
        match lower(&ctx, &script) {
            Ok(_) if wanted.is_empty() => None,
            Err(message) if message.starts_with(wanted) && !wanted.is_empty() => None,
            outcome => Some(format!("{script}  gives {outcome:?}\n")),
        }
    });
    let wrong: String = wrong.collect();
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
fn accesses_out_of_bounds() {
    let sized = "[lp.GlobalArg('a', shape='n'), ...]";
    check(&[
        [
            LINE,
            "b[i] = a[i + 1]",
            sized,
            "2:1: `a[i + 1]` is out of bounds: it is `a[1]` where i = 0, n = 1, and `a` is float64[n]",
        ],
        [LINE, "b[i] = a[i - 1]", "", "2:1: `a[i - 1]` is out of bounds: it is `a[-1]` where i = 0"],
        [LINE, "f(p) := a[2*p]\nb[i] = f(i)", sized, "3:1: `a[2*i]` is out of bounds: it is `a[2]` where i = 1, n = 2"],
        [LINE, "b[i] = a[i + 1] if i < n - 1 else a[0]", sized, ""],
        [LINE, "b[i] = a[i - 1] {if=i != 0}", sized, ""],
        [LINE, "b[i] = a[i - 1] {if=i > 0 or a[0] > 0}", sized, "2:1: `a[i - 1]` is out of bounds"],
        [
            LINE,
            "b[i] = a[i + 1]",
            "[lp.GlobalArg('a', shape='n'), ...], options=lp.Options(enforce_array_bounds=False)",
            "",
        ],
    ]);
}

#[test]
fn write_races() {
    let tagged = |tags: &str| format!(")\nknl = lp.tag_inames(knl, '{tags}'");
    check(&[
        [
            PLANE,
            "b[j] = a[i, j]",
            &tagged("i:g.0"),
            "2:1: there is a write race: `i` = 0 and `i` = 1 both write `b[0]`",
        ],
        [PLANE, "b[j] = a[i, j]", &tagged("i:vec"), "2:1: there is a write race"],
        [PLANE, "<> t[j] = a[i, j]\nb[i, j] = t[3 - j]", &tagged("i:l.1, j:l.0"), "2:1: there is a write race"],
        [PLANE, "<> t[j] = a[i, j]\nb[i, j] = t[3 - j]", &tagged("i:g.0, j:l.0"), ""],
        ["[i, j]: 0 <= i, j < 4 and (i + j) mod 4 = 0", "b[0] = i", &tagged("i:g.0"), "2:1: there is a write race"],
        [PLANE, "b[j] = a[i, j] {if=i == j}", &tagged("i:g.0"), ""],
        [PLANE, "b[j] = b[j] + a[i, j] {atomic}", &tagged("i:g.0"), ""],
        [PLANE, "b[j] = a[i, j] {id=any}", &format!("silenced_warnings='write_race(a*)'{}", tagged("i:g.0")), ""],
    ]);
}

#[test]
fn reads_of_what_another_work_item_keeps_to_itself() {
    let private = "[lp.TemporaryVariable('t', address_space='private'), ...])\nknl = lp.tag_inames(knl, 'i:l.0'";
    check(&[
        [
            "[i]: 0 <= i < 4",
            "t[i] = a[i]\nb[i] = t[3 - i]",
            private,
            "3:1: `t[3 - i]` reads what another value of `i` wrote",
        ],
        ["[i]: 0 <= i < 4", "t[i] = a[i]\nb[i] = t[i]", private, ""],
    ]);
}

#[test]
fn cycles_and_unordered_accesses() {
    check(&[
        [
            LINE,
            "a[i] = b[i] {id=p}\nb[i] = a[i] {id=q}",
            "",
            "2:1: there is a dependency cycle: `p` needs `q` needs `p`",
        ],
        [LINE, "a[i] = 1 {id=p, dep=p}", "", "2:1: there is a dependency cycle: `p` needs `p`"],
        [LINE, "a[i] = 1 {dep=nobody}", "", "2:1: there is no instruction with the id `nobody`"],
        [
            LINE,
            "a[i + 2] = 1 {id=p}\na[i] = 2 {id=q}",
            "",
            "3:1: these accesses have no order: `p` writes `a[2]` and `q` writes it",
        ],
        [
            LINE,
            "a[i] = 1 {id=p}\nb[i] = a[i] {id=q, dep=*}",
            "",
            "3:1: these accesses have no order: `p` writes `a[0]` and `q` reads it",
        ],
        [LINE, "a[2*i] = 1\na[2*i + 1] = 2", "", ""],
        [LINE, "a[i] = 1 {id=p, nosync=q}\na[i] = 1 {id=q, nosync=p}", "", ""],
    ]);
}

#[test]
fn missing_barriers() {
    let spread = ")\nknl = lp.split_iname(knl, 'i', 4, outer_tag='g.0', inner_tag='l.0'";
    let looped = "for t, i\nb[i] = a[3 - i] {id=p, dep=*}\n... gbarrier {id=s, dep=p}\na[i] = b[i] {dep=s}\nend";
    check(&[
        [
            LINE,
            "b[i] = a[i]\nc[i] = b[n - 1 - i]",
            spread,
            "3:1: a global barrier is missing: `insn` and `insn_0` reach `b[",
        ],
        [LINE, "b[i] = a[i]\nc[i] = b[i]", spread, ""],
        [LINE, "b[i] = a[i]\nc[i] = b[n - 1 - i]", &format!("options='insert_gbarriers'{spread}"), ""],
        ["[t, i]: 0 <= t, i < 4", looped, ")\nknl = lp.tag_inames(knl, 'i:g.0'", "3:1: a global barrier is missing"],
        [LINE, "b[i] = a[i]\nc = 1", spread, "3:1: `insn_0` is within no iname that is tagged `g.0`"],
    ]);
}

#[test]
fn nestings_that_cannot_be_scheduled() {
    check(&[
        [
            PLANE,
            "a[i] = 1\nb[i, j] = 2\nc[j] = 3",
            "",
            "3:1: this kernel cannot be scheduled: `insn_0` is within `i` and `j`",
        ],
        [PLANE, "a[i] = 1\n<> s = sum(j, a[j])\nb[i] = s", "", "3:1: this kernel cannot be scheduled"],
        [LINE, "a[i] = 1", ")\nknl = lp.tag_inames(knl, 'i:unr'", "2:1: `i` must have a constant length"],
        ["[i]: i >= 0", "a[0] = i", "", "2:1: `i` has no lower bound, or no upper one"],
    ]);
}

#[test]
fn an_assignment_does_not_become_a_rule_where_what_it_reads_has_changed() {
    let (rule, changed) =
        (")\nknl = lp.assignment_to_subst(knl, 't'", "4:1: `t` cannot be computed here, since `s` has changed");
    check(&[
        [PLANE, "<> s = a[i]\n<> t[i] = s\nb[j] = t[3 - j]", rule, changed],
        [LINE, "<> t = s[i] {id=p, dep=*}\ns[i] = 0 {id=q, dep=p}\nb[i] = t {dep=q}", rule, changed],
        [LINE, "<> s = a[i]\n<> t[i] = s\nb[i] = t[i]", rule, ""],
    ]);
}

#[test]
fn inames_are_joined_only_where_they_are_used_together() {
    let join = ")\nknl = lp.join_inames(knl, ['i', 'j'], 'ij'";
    check(&[
        [PLANE, "a[i, j] = 1\nb[i] = 2", join, "3:1: an instruction must be within all the inames of a join"],
        [PLANE, "a[i, j] = 1\nb[0] = 2", join, ""],
    ]);
}

#[test]
fn text_that_is_not_a_kernel() {
    check(&[
        ["[i]: 0 <= i <", "a[i] = 1", "", "1:39: expected"],
        [LINE, "a[i] = 1 +", "", "2:11: expected an expression, found nothing more"],
        [LINE, "a[i] = (1,\n  2 3)", "", "3:5: expected `,` or `)`, found `3`"],
        [LINE, "a[i] = 1 {after=x}", "", "2:11: the option `after` is not supported"],
        [LINE, "for i\na[i] = 1", "", "2:1: this block has no `end`"],
        [LINE, "else\nend", "", "2:1: this `else` follows no `if`"],
        [LINE, "<quad> t = 1", "", "2:2: `quad` is not a supported type"],
        [LINE, "a[i] = sinn(i)", "", "2:1: `sinn` is not a supported function"],
        [LINE, "a[i] = sum(k, 1)", "", "2:1: there is no iname `k`"],
        [LINE, "a[i] = a[i, 0]", "", "2:1: `a` has 2 dimensions, but is used as `a[i]`"],
        [LINE, "a[i] = b[0.5]", "", "2:1: the subscript `0.5` is not an integer"],
        [LINE, "a[i] = 2.5 % 2", "", "2:1: `%` takes integers"],
        [LINE, "f(x) := f(x)\na[i] = f(i)", "", "2:1: the rule `f` is defined in terms of itself"],
        [LINE, "a[i] = b[i]", "[lp.GlobalArg('a', shape='n')]", "2:1: there is no variable `b`"],
        [LINE, "a[i] = 1", ")\nknl = lp.split_iname(knl, 'j', 4", "4:7: there is no iname `j`"],
        [LINE, "a[i] = 1", ")\nknl = lp.split_inames(knl, 'i', 4", "4:7: `loopy.split_inames` is not supported"],
        [LINE, "a[i] = 1", ")\nknl = lp.tag_inames(knl, 'i:warp'", "4:7: `warp` is not a tag"],
        [
            LINE,
            "a[i] = 1",
            ")\nknl = lp.split_iname(knl, 'i', 4, within='name:a'",
            "4:7: in the argument `within`: expected id:",
        ],
    ]);
}
