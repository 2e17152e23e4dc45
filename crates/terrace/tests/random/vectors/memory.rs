//! Vectors that move to and from the buffer.

use super::{BUFFER, Pool, Vector};
use crate::text::{projection, vector};

impl Pool<'_> {
    pub(super) fn transfer(&mut self, x: &str, sizes: &[i64]) -> Option<Vector> {
        let (p, ty, is_write, rank) = (self.p, self.ty(sizes), self.p.one_in(2), sizes.len().min(3));
        let mut mapped = p.pick(&[p.permutation(3), vec![0, 1, 2]]).split_off(3 - rank);
        if rank < sizes.len() {
            return None;
        } else if !is_write && rank > 1 && p.one_in(3) {
            mapped[p.random().usize(..rank)] = usize::MAX;
        }
        let start = BUFFER.map(|size| p.pick(&[0, 1, p.random().i64(0..size)]));
        let fits = |(&along, size): (&usize, &i64)| along > 2 || start[along] + size <= BUFFER[along] && !p.one_in(3);
        let in_bounds: Vec<_> = mapped.iter().zip(sizes).map(fits).collect();
        let traits = format!("{{permutation_map = {}, in_bounds = {in_bounds:?}}}", projection(3, &mapped));
        let mask_sizes: Vec<_> =
            (0..3).filter_map(|along| Some(sizes[mapped.iter().position(|&own| own == along)?])).collect();
        let (place, mask) =
            (format!("%m[{}]", p.indices(&start)), p.one_in(3).then(|| format!(", {}", self.mask(&mask_sizes))));
        let (own_mask, buffer) = (mask.as_deref().unwrap_or_default(), self.buffer.clone());
        let text = match is_write {
            true => format!("vector.transfer_write {x}, {place}{own_mask} {traits} : {ty}, {buffer}"),
            false => format!("vector.transfer_read {place}, {}{own_mask} {traits} : {buffer}, {ty}", self.get(&[])),
        };
        let text = match mask {
            Some(_) => text,
            None if !is_write && mapped.is_sorted() && mask_sizes == sizes && p.one_in(3) => {
                let (mask, passthru) = (self.mask(sizes), self.get(sizes));
                format!("vector.mask {mask}, {passthru} {{ {text} }} : {} -> {ty}", vector(sizes, "i1"))
            }
            None => self.masked(text, &mask_sizes, (!is_write).then_some(sizes)),
        };
        if is_write {
            p.line(&text);
        }
        (!is_write).then(|| (text, sizes.into()))
    }

    pub(super) fn access(&mut self) -> Option<Vector> {
        let (p, length) = (self.p, self.p.random().i64(1..=BUFFER[2]));
        let start =
            [p.random().i64(0..BUFFER[0]), p.random().i64(0..BUFFER[1]), p.random().i64(0..=BUFFER[2] - length)];
        let (place, x, mask) = (format!("%m[{}]", p.indices(&start)), self.get(&[length]), self.mask(&[length]));
        let (buffer, ty, mask_ty) = (&self.buffer, self.ty(&[length]), vector(&[length], "i1"));
        let offsets = p.constant(format!("dense<{:?}>", p.permutation(length as usize)), &vector(&[length], "i32"));
        let rest = format!("{mask}, {x} : {buffer}, {mask_ty}, {ty}");
        let scattered =
            format!("{place} [{offsets}], {mask}, {x} : {buffer}, {}, {mask_ty}, {ty}", vector(&[length], "i32"));
        let text = match p.random().u8(..8) {
            0 => format!("vector.load {place} : {buffer}, {ty}"),
            1 => format!("vector.store {x}, {place} : {buffer}, {ty}"),
            2 => format!("vector.gather {scattered} into {ty}"),
            3 => format!("vector.scatter {scattered}"),
            4 | 5 => format!("vector.{} {place}, {rest} into {ty}", p.word("maskedload expandload")),
            _ => format!("vector.{} {place}, {rest}", p.word("maskedstore compressstore")),
        };
        let is_store = text.contains("store") || text.contains("scatter");
        if is_store {
            p.line(&text);
        }
        (!is_store).then(|| (text, vec![length]))
    }

    /// Reads a scalable vector, changes it, writes it back, and takes out a part of fixed size.
    pub(super) fn scalable(&mut self) -> Vector {
        let (p, buffer, part) = (self.p, self.buffer.clone(), self.ty(&[2]));
        let (ty, place) =
            (format!("vector<[4]x{}>", self.element), || format!("%m[{}]", p.indices(&[1, 2, p.pick(&[0, 4])])));
        let bound = p.value(format!("arith.muli {}, {} : index", p.value("vector.vscale"), p.index(3)));
        let mask = p.value(format!("vector.create_mask {bound} : vector<[4]xi1>"));
        let read = p.value(format!("vector.transfer_read {}, {}, {mask} : {buffer}, {ty}", place(), self.get(&[])));
        let changed =
            p.value(format!("vector.scalable.insert {}, {read}[{}] : {part} into {ty}", self.get(&[2]), p.word("0 2")));
        p.line(format!("vector.transfer_write {changed}, {} : {ty}, {buffer}", place()));
        (format!("vector.scalable.extract {changed}[{}] : {part} from {ty}", p.word("0 2")), vec![2])
    }
}
