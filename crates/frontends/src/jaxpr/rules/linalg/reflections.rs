//! Factorisations by Householder's reflections `I - τ v vᴴ`, stored as LAPACK stores them: `v` starts with a 1, which is
//! left out, and the rest of it takes the place of the zeros that it makes.

use terrace_dialects::stablehlo::AddOp;

use crate::jaxpr::rules::formula::Array;

/// `R` with the reflections below it, a column of their `τ`, and the order of the columns, which if asked for puts the
/// longest first.
pub fn factorize(a: Array, has_pivoting: bool) -> [Array; 3] {
    let steps = a.height().min(a.width());
    a.index(steps).times([a, a.zeros(steps, 1), a.column_numbers()], |k, [mut a, taus, mut order]| {
        if has_pivoting {
            let rest = a.unless(a.row_numbers().below(k), 0.0);
            let longest = (rest / rest.scale()).squares().sums().transpose().position_of_greatest(k);
            [a, order] = [a, order].map(|matrix| matrix.swap_columns(k, longest));
        }
        let (stored, tau) = clear_below(a.column(k), k);
        let reflected = reflect(a, vector(stored, k), tau.conj());
        [a.unless(a.column_numbers().above(k), reflected).with_column(k, stored), taus.with_item(k, tau), order]
    })
}

/// The first columns of the product of the reflections.
pub fn product<'a>(stored: Array<'a>, taus: Array<'a>, width: i64) -> Array<'a> {
    let count = taus.height();
    let [q] = taus.index(count).times([stored.identity(stored.height(), width)], |step, [q]| {
        let k = (count - 1) as f64 - step;
        [reflect(q, vector(stored.column(k), k), taus.item(k))]
    });
    q
}

/// `Q` with this many columns, `R` with as many rows, and the order of the columns.
pub fn qr(a: Array, inner: i64, has_pivoting: bool) -> [Array; 3] {
    let [stored, taus, order] = factorize(a, has_pivoting);
    let r = stored.unless(a.row_numbers().above(a.column_numbers()), 0.0);
    [product(stored, taus, inner), r.part(0, 0..inner), order.as_vector()]
}

/// `Qᴴ A Q`, which is zero from two places below the diagonal, with the reflections there; and their `τ`.
pub fn hessenberg([a]: [Array; 1]) -> Vec<Array> {
    let steps = a.height() - 1;
    let [a, taus] = a.index(steps).times([a, a.zeros(steps + 1, 1)], |k, [a, taus]| {
        let (stored, tau) = clear_below(a.column(k), k + 1.0);
        let v = vector(stored, k + 1.0);
        let reflected = reflect(reflect(a.adjoint(), v, tau.conj()).adjoint(), v, tau.conj());
        [a.unless(a.column_numbers().above(k), reflected).with_column(k, stored), taus.with_item(k, tau)]
    });
    vec![a, taus.part(0, 0..steps).as_vector()]
}

/// The same for one triangle of a Hermitian matrix, with its two diagonals between the results. The upper triangle is
/// reduced from the other corner.
pub fn tridiagonal(a: Array, is_lower: bool) -> Vec<Array> {
    if !is_lower {
        return tridiagonal(a.flipped(), true).into_iter().map(Array::flipped).collect();
    }
    let [reduced, taus] = hessenberg([a.hermitian()])[..] else { unreachable!("it has two results") };
    let (diagonal, beside) = (reduced.diagonal(0.0).re(), reduced.diagonal(1.0).re().part(1, 0..a.width() - 1));
    vec![reduced.unless(a.row_numbers().below(a.column_numbers()), a), diagonal.as_vector(), beside.as_vector(), taus]
}

/// The reflection that leaves a column real at row `k` and zero below it: the column as it is stored, and `τ`. The sign
/// at `k` changes, so that nothing cancels.
fn clear_below<'a>(column: Array<'a>, k: Array<'a>) -> (Array<'a>, Array<'a>) {
    let (rows, first) = (column.row_numbers(), column.item(k));
    let rest = column.unless(rows.below(k), 0.0);
    let scale = rest.scale();
    let length = (rest / scale).squares().reduce::<AddOp>(0.0).sqrt() * scale;
    let is_negative = first.re().below(0.0) | (1.0 / first.re()).below(0.0);
    let (image, is_clear) = (
        (-length).unless(is_negative, length),
        !rest.differs(first.re().cast_like(rest).unless(rows.differs(k), 0.0)).any(),
    );
    let stored = column.unless(rows.above(k), column / (first - image)).unless(rows.equals(k), image);
    (stored.unless(is_clear, column), ((image - first) / image).unless(is_clear, 0.0))
}

/// The `v` that a column stores from row `k` on.
fn vector<'a>(stored: Array<'a>, k: Array<'a>) -> Array<'a> {
    let rows = stored.row_numbers();
    stored.unless(rows.below(k), 0.0).unless(rows.equals(k), 1.0)
}

fn reflect<'a>(a: Array<'a>, v: Array<'a>, tau: Array<'a>) -> Array<'a> {
    a - tau * v * (v.conj() * a).sums()
}
