//! Views of views of one buffer, which are read, written and copied, so that each sees what the others did.

use crate::text::{Program, Typed, at, count, is_float, list, projection, shaped};

#[derive(Clone)]
struct View {
    name: String,
    element: &'static str,
    /// Whether its type has `?` for every number.
    is_dynamic: bool,
    offset: i64,
    sizes: Vec<i64>,
    strides: Vec<i64>,
}

pub fn program(p: &Program) {
    let sizes = p.pick(&[vec![24], vec![4, 6], vec![2, 3, 4], vec![6, 1, 4]]);
    let (element, strides) = (p.word("i8 i32 i64 f16 f32"), row_major(&sizes));
    let root = View { name: "%m".into(), element, is_dynamic: false, offset: 0, sizes, strides };
    p.function(&format!("@main({}, %n: index)", root.typed()), || {
        let mut views = vec![if p.one_in(2) { root.rehoused(p) } else { root.clone() }];
        let mut results = Vec::new();
        for _ in 0..p.random().u8(2..8) {
            let source = if p.one_in(4) { p.pick(&views) } else { views[views.len() - 1].clone() };
            if p.one_in(6) {
                results.extend(source.either(p).access(p));
            }
            views.push(source.derive(p, &views[0]));
            results.extend(p.pick(&views[views.len().saturating_sub(2)..]).access(p));
        }
        results.extend(
            [&views[0], &views[views.len() - 1]].map(|view| view.copy(p)).map(|copy| (copy.name.clone(), copy.ty())),
        );
        results
    });
}

fn row_major(sizes: &[i64]) -> Vec<i64> {
    (1..=sizes.len()).map(|next| count(&sizes[next..])).collect()
}

impl View {
    fn ty(&self) -> String {
        let number = |number: &i64| if self.is_dynamic { "?".into() } else { number.to_string() };
        let strided =
            format!(", strided<[{}], offset: {}>", list(self.strides.iter().map(number)), number(&self.offset));
        let is_plain = !self.is_dynamic && self.offset == 0 && self.strides == row_major(&self.sizes);
        let layout = if is_plain { "" } else { &strided };
        shaped("memref", self.sizes.iter().map(number), &format!("{}{layout}", self.element))
    }

    fn typed(&self) -> String {
        format!("{} : {}", self.name, self.ty())
    }

    /// Numbers, as operands that say as much as its type does.
    fn operands(&self, p: &Program, numbers: &[i64]) -> String {
        if self.is_dynamic { p.indices(numbers) } else { list(numbers) }
    }

    fn with(&self, offset: i64, sizes: Vec<i64>, strides: Vec<i64>) -> Self {
        Self { offset, sizes, strides, ..self.clone() }
    }

    /// Gives it a name, as the result of an operation that lacks only its type.
    fn made(self, p: &Program, operation: String) -> Self {
        Self { name: p.value(format!("{operation} {}", self.ty())), ..self }
    }

    fn copy(&self, p: &Program) -> Self {
        let copy = Self { is_dynamic: false, offset: 0, strides: row_major(&self.sizes), ..self.clone() };
        let copy = copy.made(p, "memref.alloc() :".into());
        p.line(format!("memref.copy {}, {} : {} to {}", self.name, copy.name, self.ty(), copy.ty()));
        copy
    }

    /// The same elements, in memory of another kind.
    fn rehoused(&self, p: &Program) -> Self {
        let [short, flat] = [5, 24].map(|size| format!("memref<{size}x{}>", self.element));
        let operation = match p.random().u8(..3) {
            0 => "memref.alloca() :".into(),
            1 => format!(
                "memref.view {}[{}][] : memref<256xi8> to",
                p.value("memref.alloc() : memref<256xi8>"),
                p.index(16)
            ),
            _ => {
                let grown = p.value(format!(
                    "memref.realloc {} : {short} to {flat}",
                    p.value(format!("memref.alloc() : {short}"))
                ));
                let shape = format!("memref<{}xindex>", self.sizes.len());
                let sizes = p.value(format!("memref.alloca() : {shape}"));
                for (&size, place) in self.sizes.iter().zip(0..) {
                    p.line(format!("memref.store {}, {sizes}[{}] : {shape}", p.index(size), p.index(place)));
                }
                format!("memref.reshape {grown}({sizes}) : ({flat}, {shape}) ->")
            }
        };
        let home = self.clone().made(p, operation);
        p.line(format!("memref.copy {}, {} : {} to {2}", self.name, home.name, self.ty()));
        home
    }

    /// Itself or a copy, as only the run decides. Or both, swapped by a loop that writes to one of them.
    fn either(&self, p: &Program) -> Self {
        let (any, copy) = (Self { is_dynamic: true, ..self.clone() }, self.copy(p));
        let [first, second] =
            [self, &copy].map(|view| any.clone().made(p, format!("memref.cast {} to", view.typed())).name);
        let (ty, [a, b]) = (any.ty(), [(); 2].map(|()| p.name()));
        if p.one_in(2) {
            return any.made(p, format!("arith.select {}, {first}, {second} :", p.condition()));
        }
        let range = format!("{} = {} to {} step {}", p.name(), p.index(0), p.index(p.random().i64(0..4)), p.index(1));
        let results =
            p.values(2, format!("scf.for {range} iter_args({a} = {first}, {b} = {second}) -> ({ty}, {ty}) {{"));
        Self { name: a.clone(), ..any.clone() }.access(p);
        p.line(format!("scf.yield {b}, {a} : {ty}, {ty}\n}}"));
        Self { name: p.pick(&results), ..any }
    }

    fn derive(&self, p: &Program, root: &Self) -> Self {
        let (name, ty, rank, offset) = (&self.name, self.ty(), self.sizes.len(), self.offset);
        let groups = |rank: usize| format!("[[0, 1]{}]", (2..rank).map(|own| format!(", [{own}]")).collect::<String>());
        match (p.random().u8(..12), &self.sizes[..], &self.strides[..]) {
            (0 | 1, [rows, columns, sizes @ ..], [outer, strides @ ..])
                if *outer == columns * strides[0] && *columns > 1 =>
            {
                let view = Self { sizes: [&[rows * columns], sizes].concat(), strides: strides.into(), ..self.clone() };
                view.made(p, format!("memref.collapse_shape {name} {} : {ty} into", groups(rank)))
            }
            (2 | 3, [size, sizes @ ..], [stride, ..]) if rank < 4 => {
                let factor = p.pick(&(1..=*size).filter(|factor| size % factor == 0).collect::<Vec<_>>());
                let (sizes, strides) =
                    ([&[size / factor, factor], sizes].concat(), [&[stride * factor], &self.strides[..]].concat());
                let shape = format!("{} output_shape [{}]", groups(rank + 1), self.operands(p, &sizes));
                Self { sizes, strides, ..self.clone() }
                    .made(p, format!("memref.expand_shape {name} {shape} : {ty} into"))
            }
            (4, [_, _, ..], _) => {
                let order = p.permutation(rank);
                let map = projection(rank, &order).replace("affine_map<", "").replace(")>", ")");
                self.with(offset, at(&self.sizes, &order), at(&self.strides, &order))
                    .made(p, format!("memref.transpose {name} {map} : {ty} to"))
            }
            (5, ..) => {
                let (sizes, strides) =
                    p.pick(&[(vec![3, 4], vec![4, 1]), (vec![4, 2], vec![1, 9]), (vec![5], vec![3])]);
                let view = self.with(p.random().i64(0..8), sizes, strides);
                let [offset, sizes, strides] =
                    [&[view.offset][..], &view.sizes, &view.strides].map(|own| view.operands(p, own));
                let lists = format!("offset: [{offset}], sizes: [{sizes}], strides: [{strides}]");
                view.made(p, format!("memref.reinterpret_cast {} to {lists} : {} to", root.name, root.ty()))
            }
            (6 | 7, ..) => {
                let view = Self { is_dynamic: !p.one_in(3), ..self.clone() };
                let unranked = format!("memref<*x{}>", self.element);
                match p.one_in(3) {
                    true => view.made(
                        p,
                        format!(
                            "memref.cast {} : {unranked} to",
                            p.value(format!("memref.cast {name} : {ty} to {unranked}"))
                        ),
                    ),
                    false => view.made(p, format!("memref.cast {name} : {ty} to")),
                }
            }
            _ => self.subview(p),
        }
    }

    fn subview(&self, p: &Program) -> Self {
        let axes = 0..self.sizes.len();
        let sizes: Vec<_> = self.sizes.iter().map(|&size| p.pick(&[size, p.random().i64(1..=size)])).collect();
        let steps: Vec<_> =
            axes.clone().map(|own| if 2 * sizes[own] - 1 <= self.sizes[own] { p.pick(&[1, 2]) } else { 1 }).collect();
        let offsets: Vec<_> =
            axes.clone().map(|own| p.random().i64(0..self.sizes[own] - (sizes[own] - 1) * steps[own])).collect();
        let lists = [&offsets, &sizes, &steps].map(|own| format!("[{}]", self.operands(p, own))).join(" ");
        let is_reduced = !self.is_dynamic && p.one_in(2);
        let kept: Vec<_> = axes.clone().filter(|&own| sizes[own] > 1 || !is_reduced).collect();
        let offset = self.offset + axes.map(|own| offsets[own] * self.strides[own]).sum::<i64>();
        let view =
            self.with(offset, at(&sizes, &kept), kept.iter().map(|&own| self.strides[own] * steps[own]).collect());
        view.made(p, format!("memref.subview {}{lists} : {} to", self.name, self.ty()))
    }

    fn access(&self, p: &Program) -> Option<Typed> {
        let (name, ty, element, rank) = (&self.name, self.ty(), self.element, self.sizes.len());
        let place = || format!("{name}[{}]", list(self.sizes.iter().map(|&size| p.index(p.random().i64(0..size)))));
        let load = || p.value(format!("memref.load {} : {ty}", place()));
        match p.random().u8(..8) {
            0 => return Some((load(), element.into())),
            1 if rank > 0 => {
                let types = format!("memref<{element}>, {}", list(vec!["index"; 2 * rank + 1]));
                let numbers =
                    p.values(2 * rank + 2, format!("memref.extract_strided_metadata {name} : {ty} -> {types}"));
                return Some((p.pick(&numbers[1..rank + 2]), "index".into()));
            }
            2 if rank > 0 => {
                let index = p.index(p.random().i64(0..rank as i64));
                return Some((p.value(format!("memref.dim {name}, {index} : {ty}")), "index".into()));
            }
            3 if rank > 0 => {
                let vector = format!("vector<3x{element}>");
                let read = p.value(format!("vector.transfer_read {}, {} : {ty}, {vector}", place(), load()));
                p.line(format!("vector.transfer_write {read}, {} : {vector}, {ty}", place()));
            }
            6 => {
                let kind = p.word(if is_float(element) {
                    "addf mulf maximumf assign"
                } else {
                    "addi muli maxs minu ori assign"
                });
                let old = p.value(format!(
                    "memref.atomic_rmw {kind} {}, {} : ({element}, {ty}) -> {element}",
                    load(),
                    place()
                ));
                return Some((old, element.into()));
            }
            4 => p.line(format!("linalg.fill ins({} : {element}) outs({name} : {ty})", load())),
            5 => {
                let copy = self.copy(p);
                p.line(format!("linalg.add ins({0}, {0} : {1}, {1}) outs({0} : {1})", copy.name, copy.ty()));
                p.line(format!(
                    "memref.copy {}, {name} : {} to {ty}\nmemref.dealloc {}",
                    copy.name,
                    copy.ty(),
                    copy.typed()
                ));
            }
            _ => p.line(format!("memref.store {}, {} : {ty}", load(), place())),
        }
        None
    }
}
