//! Reads lessons as a teacher might write them, and judges programs as a student might.

use terrace_web::lesson::{Exercise, Goal, Lesson, MAX_BYTES, Node};

const DOUBLE: &str = "func.func @main(%x: i32) -> i32 {\n  %y = arith.addi %x, %x : i32\n  return %y : i32\n}\n";

/// A lesson's tree in brief, or its error.
fn outline(markdown: &str) -> String {
    fn list(nodes: &[Node]) -> String {
        let brief = |node: &Node| match node {
            Node::Text(text) => text.clone(),
            Node::Element(tag, children) => format!("{}({})", tag.name(), list(children)),
            Node::Link(address, children) => format!("link {address}({})", list(children)),
            Node::Code(code) => format!("block({code})"),
            Node::Example(program) => format!("example({})", program.pipeline),
            Node::Exercise(exercise) => format!("exercise({})", exercise.goals.len()),
        };
        nodes.iter().map(brief).collect()
    }
    Lesson::read(&format!("# Title\n{markdown}")).map_or_else(|error| error, |lesson| list(&lesson.nodes))
}

fn first_exercise(markdown: &str) -> Exercise {
    let mut nodes = Lesson::read(markdown).unwrap().nodes.into_iter();
    nodes.find_map(|node| if let Node::Exercise(exercise) = node { Some(exercise) } else { None }).unwrap()
}

fn exercise(starter: &str, goals: &str) -> Exercise {
    first_exercise(&format!("# Title\n```mlir exercise\n{starter}```\n```goals\n{goals}\n```\n"))
}

/// What the first goal says of a program.
fn verdict(starter: &str, goal: &str, source: &str, pipeline: &str) -> String {
    let verdicts = exercise(starter, &format!("{goal}\nkeep source")).judge(source, pipeline);
    verdicts[0].clone().err().unwrap_or("met".into())
}

#[test]
fn markdown_becomes_a_tree() {
    assert_eq!(outline("## A\n### B\n*c*\n**d** `e`"), "h3(A)h4(B)p(em(c) strong(d) code(e))");
    assert_eq!(outline("- a\n\n1. b\n\n> c\n\n---"), "ul(li(a))ol(li(b))blockquote(p(c))hr()");
    assert_eq!(outline("|a|\n|-|\n|b|"), "table(thead(tr(th(a)))tbody(tr(td(b))))");
    assert_eq!(outline("```c\nx\n```\n\n    y\n"), "block(x\n)block(y\n)");
    assert_eq!(outline("```mlir example\n// pipeline: cse\n```"), "example(cse)");
}

#[test]
fn markup_and_script_links_stay_text() {
    assert_eq!(outline("<script>alert(1)</script>"), "p(<script>alert(1)</script>)");
    assert_eq!(outline("a <img src=x onerror=alert(1)>"), "p(a <img src=x onerror=alert(1)>)");
    assert_eq!(outline("![a plot](https://example.org/plot.png)"), "p(a plot)");
    for address in
        ["javascript:alert(1)", "JavaScript://%0Aalert(1)", "java&#115;cript:x", "data:text/html,x", "//a.org"]
    {
        assert_eq!(outline(&format!("[a]({address})")), "p(a)");
    }
    assert_eq!(outline("<javascript:alert(1)>"), "p(javascript:alert(1))");
    assert_eq!(outline("[a](HTTPS://example.org)"), "p(link HTTPS://example.org(a))");
}

#[test]
fn a_file_from_windows_reads_the_same() {
    let text = terrace_web::lesson::built_in("tour").unwrap();
    assert_eq!(Lesson::read(&format!("\u{feff}{}", text.replace('\n', "\r\n"))), Ok(Lesson::read(text).unwrap()));
}

#[test]
fn mistakes_are_refused_with_their_line() {
    let starter = "```mlir exercise\n```\n";
    for (markdown, error) in [
        (format!("\n{starter}"), "line 3: this exercise needs a `goals` block"),
        (format!("{starter}{starter}"), "line 2: this exercise needs a `goals` block"),
        (format!("{starter}```goals\nkeep source\n\nhas few scf.for\n```"), "line 7: cannot read the goal"),
        (format!("{starter}```goals\nir contains ``\n```"), "line 5: cannot read the goal"),
        (format!("{starter}```goals\nhas no scf.for\n```"), "line 4: these goals do not say what"),
        (format!("{starter}```goals\n{}```", "keep source\n".repeat(21)), "line 4: there are more goals"),
        ("```mlir solution\n```".into(), "line 2: each `solution` block needs an `exercise`"),
        (">".repeat(100_000), "line 2: this is nested more deeply"),
        ("a".repeat(MAX_BYTES), "the lesson is larger than the limit of 256 KiB"),
    ] {
        assert!(outline(&markdown).starts_with(error), "{}", outline(&markdown));
    }
    assert!(Lesson::read("No title").unwrap_err().starts_with("line 1: a lesson starts with its title"));
}

#[test]
fn a_lesson_that_is_cut_short_reads_or_is_refused() {
    let text = terrace_web::lesson::built_in("tour").unwrap();
    for (end, _) in text.char_indices() {
        assert!(Lesson::read(&text[..end]).err().is_none_or(|error| error.starts_with("line ")));
    }
}

#[test]
fn goals_have_sentences() {
    let goals =
        "given 1; 2 returns 3\nhas no scf\nhas at most 2 scf.for\nwasm lacks `a // b`\nkeep source // Hands off.";
    let sentences: Vec<_> = exercise(DOUBLE, goals).goals.iter().map(Goal::sentence).collect();
    let expected = [
        "Given 1 and 2, it returns 3.",
        "After the pipeline, the IR has no `scf` operation.",
        "After the pipeline, the IR has at most 2 `scf.for` operations.",
        "The WebAssembly does not contain `a // b`.",
        "Hands off.",
    ];
    assert_eq!(sentences, expected);
}

#[test]
fn each_goal_says_what_is_amiss() {
    let square = DOUBLE.replace("addi", "muli");
    for (goal, source, pipeline, expected) in [
        ("given 4 returns 8", DOUBLE, "", "met"),
        ("given 4 returns 8", &square, "", "`result_0` is 16, but should be 8."),
        ("returns 16; 16", DOUBLE, "", "It gives 1 result, not 2."),
        ("has arith", DOUBLE, "", "met"),
        ("has 2 arith.addi", DOUBLE, "", "It has 1 `arith.addi` operation."),
        ("has at least 1 scf", DOUBLE, "", "It has no `scf` operation."),
        ("has no arith.add", DOUBLE, "", "The exercise names `arith.add`, which is no operation or dialect."),
        ("ir contains `muli`", &format!("// muli\n{DOUBLE}"), "", "It does not appear there."),
        ("ir contains `: i32 return`", DOUBLE, "", "met"),
        ("wasm contains `i32.mul`", &square, "", "met"),
        ("wasm lacks `i32.mul`", &square, "", "It still appears there."),
        ("keep source", &format!("// Mine.\n{}", DOUBLE.replace("  ", " ")), "cse", "met"),
        ("keep source", &square, "", "The source has been changed."),
        ("keep pipeline", DOUBLE, "builtin.module()", "met"),
        ("keep pipeline", DOUBLE, "cse", "The pipeline has been changed."),
    ] {
        assert_eq!(verdict(DOUBLE, goal, source, pipeline), expected, "{goal}");
    }
}

#[test]
fn a_broken_program_meets_no_goal() {
    let said = |source, pipeline| verdict(DOUBLE, "has no scf", source, pipeline);
    assert!(said("", "").starts_with("There is nothing to run"));
    assert!(said("func.func @", "").starts_with("The source has an error"));
    assert!(said(DOUBLE, "cs").starts_with("The pipeline has an error"));
}

#[test]
fn the_same_results_take_more_than_one_lucky_answer() {
    let constant = DOUBLE.replace("arith.addi %x, %x", "arith.constant 16");
    assert_eq!(verdict(DOUBLE, "same results", &constant, ""), "`result_0` is 16, but should be 0. It was given 0.");
    let printing = DOUBLE.replace("return", "vector.print %x : i32\nreturn");
    assert!(verdict(DOUBLE, "same results", &printing, "").starts_with("It prints something else."));
    let endless = DOUBLE.replace("return %y : i32", "cf.br ^again\n^again:\ncf.br ^again");
    assert!(verdict(DOUBLE, "same results", &endless, "").starts_with("The run stops"));
    let division = DOUBLE.replace("addi", "divsi");
    assert_eq!(verdict(&division, "same results", &division, ""), "met");
}

#[test]
fn the_same_results_include_buffers() {
    let idle = "func.func @main(%b: memref<2x3xi8>) {\n  %c = arith.constant 99 : i8\n  return\n}\n";
    let writes = idle.replace("return", "affine.store %c, %b[1, 2] : memref<2x3xi8>\nreturn");
    assert!(verdict(idle, "same results", &writes, "").contains("[1][2]` is 99, but should be"));
    assert!(verdict(&writes, "same results", idle, "").ends_with("but should be 99."));
}

#[test]
fn the_manual_s_example_can_be_solved() {
    let exercise = first_exercise(
        include_str!("../../docs/lessons.md").split("````").nth(1).unwrap().trim_start_matches("markdown"),
    );
    let solution = exercise.solution.as_ref().unwrap();
    assert!(exercise.judge(&solution.source, &solution.pipeline).iter().all(Result::is_ok));
    assert!(exercise.judge(&exercise.starter.source, &exercise.starter.pipeline).iter().any(Result::is_err));
}
