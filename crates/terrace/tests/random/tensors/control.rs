//! Tensors that pass through loops, branches and calls.

use super::{Pool, Tensor};
use crate::text::list;

impl Pool<'_> {
    /// Some operations in a region that has these arguments, and then values of the types of `results`.
    fn region(&mut self, arguments: &[Tensor], results: &[Tensor]) -> Vec<Tensor> {
        let mut inner = Pool { p: self.p, values: [&self.values, arguments].concat(), depth: self.depth + 1 };
        (0..self.p.random().u8(0..3)).for_each(|_| inner.step());
        results.iter().map(|like| inner.get_like(like)).collect()
    }

    pub(super) fn nest(&mut self, x: &Tensor) -> Tensor {
        let p = self.p;
        let firsts: Vec<_> = [x.clone()].into_iter().chain(p.one_in(2).then(|| self.get_like(x))).collect();
        let names = |tensors: &[Tensor]| list(tensors.iter().map(|own| &own.name));
        let arguments: Vec<_> = firsts.iter().map(|own| Tensor { name: p.name(), ..own.clone() }).collect();
        let (types, count) = (list(firsts.iter().map(Tensor::ty)), firsts.len());
        let results = match p.random().u8(..6) {
            0 if !x.sizes.is_empty() && !x.is_dynamic => vec![self.rows(x)],
            1 => {
                let results = p.values(count, format!("scf.if {} -> ({types}) {{", p.condition()));
                for end in ["} else {", "}"] {
                    p.line(format!("scf.yield {} : {types}\n{end}", names(&self.region(&[], &firsts))));
                }
                results
            }
            2 => {
                let callee = p.name().replace('%', "@");
                p.function(
                    &format!("private {callee}(%n: index, {})", list(arguments.iter().map(Tensor::typed))),
                    || {
                        let results = Pool { values: Vec::new(), ..*self }.region(&arguments, &firsts);
                        results.iter().map(|own| (own.name.clone(), own.ty())).collect()
                    },
                );
                p.values(count, format!("func.call {callee}(%n, {}) : (index, {types}) -> ({types})", names(&firsts)))
            }
            _ => {
                let carried =
                    list(arguments.iter().zip(&firsts).map(|(own, first)| format!("{} = {}", own.name, first.name)));
                let range =
                    format!("{} = {} to {} step {}", p.name(), p.index(0), p.index(p.random().i64(0..4)), p.index(1));
                let results = p.values(count, format!("scf.for {range} iter_args({carried}) -> ({types}) {{"));
                p.line(format!("scf.yield {} : {types}\n}}", names(&self.region(&arguments, &firsts))));
                results
            }
        };
        self.values.extend(results.into_iter().map(|name| Tensor { name, ..x.clone() }));
        self.values[self.values.len() - 1].clone()
    }

    /// An `scf.forall` that replaces each row.
    fn rows(&mut self, x: &Tensor) -> String {
        let (p, rest, [counter, shared]) = (self.p, &x.sizes[1..], [(); 2].map(|()| self.p.name()));
        let place =
            format!("[{counter}{}] {:?} {:?}", ", 0".repeat(rest.len()), [&[1], rest].concat(), vec![1; x.sizes.len()]);
        let result = p.value(format!(
            "scf.forall ({counter}) in ({}) shared_outs({shared} = {}) -> {} {{",
            x.sizes[0],
            x.name,
            x.ty()
        ));
        let (row, source) = (x.resized(rest), p.pick(&[&shared, &x.name]));
        let row = [Tensor {
            name: p.value(format!("tensor.extract_slice {source}{place} : {} to {}", x.ty(), row.ty())),
            ..row
        }];
        let new = self.region(&row, &row).remove(0);
        let insertion =
            format!("tensor.parallel_insert_slice {} into {shared}{place} : {} into {}", new.name, new.ty(), x.ty());
        p.line(format!("scf.forall.in_parallel {{\n{insertion}\n}}\n}}"));
        result
    }
}
