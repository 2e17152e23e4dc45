//! Makes up names as Loopy does, since the later lines of a script refer to them.

use terrace_ir::HashMap;

use super::expr::Name;

/// The names that are taken, each with the next number to try for one like it.
#[derive(Default)]
pub struct Supply(HashMap<Name, u64>);

impl Supply {
    /// A name if it is free, or else `i_0`, `i_1` and so on. One that ends in a number counts on from that.
    pub fn fresh(&mut self, usual: &str) -> Name {
        let numbered = usual.rsplit_once('_').and_then(|(stem, number)| Some((stem, number.parse::<u32>().ok()?)));
        let ((stem, first), mut name) = (numbered.unwrap_or((usual, 0)), Name::from(usual));
        while self.0.contains_key(&name) {
            let tried = self.0.get_mut(usual).expect("it was the first to be found taken");
            name = format!("{stem}_{}", u64::from(first) + *tried).into();
            *tried += 1;
        }
        self.0.insert(name.clone(), 0);
        name
    }
}

impl<'n> Extend<&'n Name> for Supply {
    fn extend<I: IntoIterator<Item = &'n Name>>(&mut self, names: I) {
        self.0.extend(names.into_iter().map(|name| (name.clone(), 0)));
    }
}

impl<'n> FromIterator<&'n Name> for Supply {
    fn from_iter<I: IntoIterator<Item = &'n Name>>(names: I) -> Self {
        Self(names.into_iter().map(|name| (name.clone(), 0)).collect())
    }
}
