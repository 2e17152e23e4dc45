//! Chains of loop nests that are large enough to be fused, tiled, jammed and shared among threads: maps, sums,
//! products, windows, triangles, sweeps in place, and nests that are scheduled by hand.

use crate::text::{Program, SIZE, list, shaped};

/// The axis of a sliding window. Arguments are longer than their axes by what it needs.
const WINDOW: usize = 3;
const HALO: i64 = 2;

#[derive(Clone)]
struct Buffer {
    name: String,
    ty: String,
    axes: Vec<usize>,
    has_halo: bool,
}

/// A loop's counter, and the axis that it runs over.
type Counter = (String, usize);

struct Chain<'a> {
    p: &'a Program,
    element: &'static str,
    /// Whether sums may be regrouped. Every number is then a small whole one, so that they are exact in any order.
    is_fast: bool,
    /// The length of each axis, as it stands in a type and as a value.
    lengths: Vec<(String, String)>,
    buffers: Vec<Buffer>,
}

pub fn program(p: &Program) {
    let element = p.pick(&["f32", "f32", "f64", "i32", "i64"]);
    let sizes = [p.random().i64(30..150), p.random().i64(16..80), p.random().i64(1..40), HALO + 1];
    let argument = |(number, axes): (usize, &[usize])| {
        let ty = shaped("memref", axes.iter().map(|&axis| sizes[axis] + HALO), element);
        Buffer { name: format!("%m{number}"), ty, axes: axes.into(), has_halo: true }
    };
    let axes: [&[usize]; 9] = [&[0, 1], &[0, 1], &[1, 0], &[0, 0], &[1, 1], &[0, 2], &[2, 1, 3], &[0], &[1]];
    let buffers: Vec<_> = axes.into_iter().enumerate().map(argument).collect();
    let parameters = list(buffers.iter().map(|buffer| format!("{}: {}", buffer.name, buffer.ty)));
    p.line(format!(
        "func.func @main({parameters}, %n: index) {{\n%0 = arith.constant 0 : index\n%1 = arith.constant 1 : index"
    ));
    let length = |size: i64| match p.one_in(5) {
        true => ("?".into(), p.value(format!("arith.addi %n, {} : index", p.constant(size - SIZE, "index")))),
        false => (size.to_string(), p.constant(size, "index")),
    };
    let is_fast = element.starts_with('f') && p.one_in(2);
    let mut chain = Chain { p, element, is_fast, lengths: sizes.map(length).into(), buffers };
    for buffer in chain.buffers.clone().iter().filter(|_| is_fast) {
        let sizes: Vec<_> = buffer.axes.iter().map(|&axis| p.constant(sizes[axis] + HALO, "index")).collect();
        let counters: Vec<_> = sizes.iter().map(|size| chain.enter("%0", size)).collect();
        let place = format!("{}[{}] : {}", buffer.name, list(&counters), buffer.ty);
        let scaled = chain.combine("mul", &chain.load(&place), &p.constant("100.0", element));
        chain.store(&chain.settle(scaled), &place);
        p.line("}".repeat(counters.len()));
    }
    let steps = p.one_in(5).then(|| chain.enter("%0", &chain.lengths[WINDOW].1));
    let count = p.random().u8(1..5);
    (1..=count).for_each(|number| chain.statement(number == count));
    for buffer in chain.buffers.iter().filter(|buffer| !buffer.has_halo) {
        p.line(format!("memref.dealloc {} : {}", buffer.name, buffer.ty));
    }
    p.line(if steps.is_some() { "}\nreturn\n}" } else { "return\n}" });
}

impl Chain<'_> {
    fn statement(&mut self, is_last: bool) {
        let p = self.p;
        if p.one_in(10) {
            return self.scheduled();
        }
        let is_new = !is_last && !p.one_in(3);
        let target = if is_new {
            self.allocate()
        } else {
            p.pick(&self.buffers[..if is_last { 9 } else { self.buffers.len() }])
        };
        let sums = p.pick::<&[usize]>(&[&[], &[], &[0], &[1], &[1], &[2], &[2, WINDOW], &[WINDOW, WINDOW]]);
        if sums.is_empty() {
            let counters = self.nest(&target.axes, &[], !is_new);
            let place = self.place(&target, &counters, !is_new);
            self.store(&self.settle(self.expression(&counters, (!is_new).then_some(&target))), &place);
            p.line("}".repeat(counters.len()));
        } else {
            self.sum(&target, sums, is_new);
        }
        self.buffers.extend(is_new.then_some(target));
    }

    /// Updates a matrix in place with vectors, which may overlap, or reach other rows.
    fn scheduled(&self) {
        let (p, target) = (self.p, &self.buffers[0]);
        let stepped = |axis: usize, short: i64, steps: &[i64]| {
            let (counter, end) = (p.name(), self.offset(&self.lengths[axis].1, -short));
            p.line(format!("scf.for {counter} = %0 to {end} step {} {{", p.constant(p.pick(steps), "index")));
            (counter, axis)
        };
        let mut axes = [(0, 0, &[1, 2, 3][..]), (1, 3, &[3, 4, 5, 6])];
        axes.rotate_left(usize::from(p.one_in(3)));
        let mut counters = axes.map(|(axis, short, steps)| stepped(axis, short, steps));
        counters.sort_by_key(|&(_, axis)| axis);
        self.enter("%0", &self.lengths[0].1);
        let ty = format!("vector<4x{}>", self.element);
        let [first, second] = [target, &self.buffers[1]]
            .map(|own| p.value(format!("vector.load {}, {ty}", self.place(own, &counters, true))));
        let kind = if self.element.starts_with('f') { "maximumf" } else { "addi" };
        let both = p.value(format!("arith.{kind} {first}, {second} : {ty}"));
        p.line(format!("vector.store {both}, {}, {ty}\n}}}}}}", self.place(target, &counters, true)));
    }

    fn allocate(&self) -> Buffer {
        let axes = self.p.pick::<&[usize]>(&[&[0, 1], &[0, 1], &[0, 0], &[0, 2], &[1, 0], &[0], &[1], &[2, 0, 1]]);
        let lengths = || axes.iter().map(|&axis| &self.lengths[axis]);
        let ty = shaped("memref", lengths().map(|(size, _)| size), self.element);
        let open = list(lengths().filter(|(size, _)| size == "?").map(|(_, value)| value));
        Buffer { name: self.p.value(format!("memref.alloc({open}) : {ty}")), ty, axes: axes.into(), has_halo: false }
    }

    /// A sum that is carried in a value, started in the same nest or in another, or started by one of its own iterations.
    fn sum(&self, target: &Buffer, sums: &[usize], is_new: bool) {
        let (p, element, style) = (self.p, self.element, self.p.random().u8(..4));
        let kind = p.pick(&["add", "add", "add", "max"]);
        let add = |sum: &str, counters: &[Counter]| {
            let own = (!is_new && !self.is_fast && p.one_in(4)).then_some(target);
            let [first, second] = [(); 2].map(|()| self.input(counters, own, target));
            let term = if p.one_in(5) { first } else { self.combine("mul", &first, &second) };
            self.combine(kind, sum, &term)
        };
        let outer = self.nest(&target.axes, &[], !is_new);
        let (mut counters, mut place) = (outer.clone(), self.place(target, &outer, false));
        let start = if is_new {
            p.constant(if element.starts_with('f') { "1.0" } else { "1" }, element)
        } else {
            self.load(&place)
        };
        if style == 0 {
            let ([total, counter, sum], (lower, upper)) =
                ([(); 3].map(|()| p.name()), self.bounds(sums[0], &outer, true));
            p.line(format!(
                "{total} = scf.for {counter} = {lower} to {upper} step %1 iter_args({sum} = {start}) -> {element} {{"
            ));
            counters.push((counter, sums[0]));
            p.line(format!("scf.yield {} : {element}\n}}", add(&sum, &counters)));
            self.store(&self.settle(total), &place);
            return p.line("}".repeat(outer.len()));
        }
        if style != 3 || is_new {
            self.store(&start, &place);
        }
        if style != 2 {
            counters.extend(self.nest(sums, &outer, true));
            if style == 3 {
                let both = p.value(format!(
                    "arith.addi {}, {} : index",
                    counters[outer.len()].0,
                    counters[counters.len() - 1].0
                ));
                let starts = p.value(format!("arith.cmpi eq, {both}, {} : index", p.word("%0 %0 %0 %1")));
                p.line(format!("scf.if {starts} {{\nmemref.store {start}, {place}\n}}"));
            }
        } else {
            p.line("}".repeat(outer.len()));
            counters = self.nest(&[&target.axes, sums].concat(), &[], true);
            place = self.place(target, &counters, false);
        }
        self.store(&add(&self.load(&place), &counters), &place);
        p.line("}".repeat(counters.len()));
        if self.is_fast {
            let place = self.place(target, &self.nest(&target.axes, &[], false), false);
            self.store(&self.settle(self.load(&place)), &place);
            p.line("}".repeat(target.axes.len()));
        }
    }

    /// Opens a loop for each axis, now and then in another order, and gives the counters in that of the axes.
    fn nest(&self, axes: &[usize], outer: &[Counter], may_skip: bool) -> Vec<Counter> {
        let order = if self.p.one_in(3) { self.p.permutation(axes.len()) } else { (0..axes.len()).collect() };
        let (mut open, mut counters) = (outer.to_vec(), vec![Counter::default(); axes.len()]);
        for position in order {
            let (lower, upper) = self.bounds(axes[position], &open, may_skip);
            counters[position] = (self.enter(&lower, &upper), axes[position]);
            open.push(counters[position].clone());
        }
        counters
    }

    fn bounds(&self, axis: usize, outer: &[Counter], may_skip: bool) -> (String, String) {
        let (start, end) = ("%0".to_string(), self.lengths[axis].1.clone());
        let Some((edge, _)) = outer.iter().find(|(_, own)| *own == axis && may_skip) else { return (start, end) };
        let edge = self.offset(edge, self.p.random().i64(0..2));
        self.p.pick(&[(start.clone(), end.clone()), (start, edge.clone()), (edge, end)])
    }

    fn enter(&self, lower: &str, upper: &str) -> String {
        let counter = self.p.name();
        self.p.line(format!("scf.for {counter} = {lower} to {upper} step %1 {{"));
        counter
    }

    fn expression(&self, counters: &[Counter], target: Option<&Buffer>) -> String {
        let inputs =
            (0..self.p.random().u8(1..4)).map(|_| self.read(counters, target.filter(|_| self.p.one_in(2)), None));
        inputs.reduce(|all, one| self.combine(self.p.word("add add sub mul max"), &all, &one)).unwrap()
    }

    fn input(&self, counters: &[Counter], wanted: Option<&Buffer>, target: &Buffer) -> String {
        self.read(counters, wanted, Some(&target.name))
    }

    /// An element of some buffer whose axes all have counters. The latest buffers are the most likely.
    fn read(&self, counters: &[Counter], wanted: Option<&Buffer>, avoided: Option<&String>) -> String {
        let p = self.p;
        let fits = |buffer: &&Buffer| {
            Some(&buffer.name) != avoided && buffer.axes.iter().all(|axis| counters.iter().any(|(_, own)| own == axis))
        };
        let fitting: Vec<_> = self.buffers.iter().filter(fits).collect();
        let latest = fitting.last().filter(|buffer| !buffer.has_halo && p.one_in(2)).copied();
        let Some(buffer) = wanted.or(latest).or_else(|| p.random().choice(&fitting).copied()) else {
            return p.constant(if self.element.starts_with('f') { "2.0" } else { "2" }, self.element);
        };
        let mut left = counters.to_vec();
        let chosen = |axis: &usize| {
            let positions: Vec<_> = (0..left.len()).filter(|&position| left[position].1 == *axis).collect();
            let position = p.pick(&positions);
            if positions.len() > 1 { left.remove(position) } else { left[position].clone() }
        };
        let mut chosen: Vec<_> = buffer.axes.iter().map(chosen).collect();
        let windows = counters.iter().filter(|(_, axis)| *axis == WINDOW && buffer.has_halo);
        let slides: Vec<_> = chosen.iter_mut().zip(windows).filter(|_| p.one_in(2)).collect();
        let is_still = slides.is_empty();
        for ((index, _), (shift, _)) in slides {
            *index = p.value(format!("arith.addi {index}, {shift} : index"));
        }
        self.load(&self.place(buffer, &chosen, is_still))
    }

    fn place(&self, buffer: &Buffer, counters: &[Counter], may_shift: bool) -> String {
        let is_shifted = may_shift && buffer.has_halo && self.p.one_in(3);
        let index =
            |(counter, _): &Counter| self.offset(counter, if is_shifted { self.p.random().i64(0..=HALO) } else { 0 });
        format!("{}[{}] : {}", buffer.name, list(counters[..buffer.axes.len()].iter().map(index)), buffer.ty)
    }

    fn offset(&self, index: &str, by: i64) -> String {
        if by == 0 {
            index.into()
        } else {
            self.p.value(format!("arith.addi {index}, {} : index", self.p.constant(by, "index")))
        }
    }

    fn combine(&self, kind: &str, first: &str, second: &str) -> String {
        let (is_float, flags) =
            (self.element.starts_with('f'), if self.is_fast { "fastmath<reassoc,contract>" } else { "" });
        let suffix = match kind {
            "max" => {
                if is_float {
                    "imumf"
                } else {
                    "si"
                }
            }
            _ => {
                if is_float {
                    "f"
                } else {
                    "i"
                }
            }
        };
        self.p.value(format!("arith.{kind}{suffix} {first}, {second} {flags} : {}", self.element))
    }

    /// Where sums may be regrouped, makes a number small and whole.
    fn settle(&self, value: String) -> String {
        if !self.is_fast {
            return value;
        }
        let whole = self.p.value(format!("arith.fptosi {value} : {} to i32", self.element));
        let small = self.p.value(format!("arith.andi {whole}, {} : i32", self.p.constant(7, "i32")));
        self.p.value(format!("arith.sitofp {small} : i32 to {}", self.element))
    }

    fn load(&self, place: &str) -> String {
        self.p.value(format!("memref.load {place}"))
    }

    fn store(&self, value: &str, place: &str) {
        self.p.line(format!("memref.store {value}, {place}"));
    }
}
