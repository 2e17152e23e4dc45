//! The machine that TVM was compiling for. It changes nothing here, but is kept for TIRx to read again.

use std::rc::Rc;

use terrace_ir::Result;

use super::reflect::record;
use super::{Any, Attributes, Child, Field, Mapper};

record! {
    /// A target, as a function's attribute.
    Target = "target.Target" {
        /// Its code generator, such as `llvm`.
        kind: Any,
        /// Its name, if it has one.
        tag: Rc<str>,
        /// The families that it belongs to.
        keys: Vec<Rc<str>>,
        /// Its other options.
        attrs: Any,
        /// The target that launches its kernels.
        host: Any,
    }
}

impl Target {
    /// The type key of its kind.
    pub const KIND: &str = "target.TargetKind";

    /// The target that `T.target` makes of a name or a dictionary.
    ///
    /// # Errors
    /// If it is neither, or has no kind.
    pub fn from_config(config: &Any, host: Option<Any>) -> Result<Self> {
        let mut options = match config {
            Any::Record(Self::KEY, _) => return Self::restore(config),
            Any::Text(_) => Attributes(vec![("kind".into(), config.clone())]),
            _ => Attributes::restore(config)?,
        };
        let [kind, tag, keys, own_host] = ["kind", "tag", "keys", "host"].map(|name| {
            let value = options.get(name).cloned().unwrap_or(Any::None);
            options.remove(name);
            value
        });
        let host = match host.unwrap_or(own_host) {
            Any::None => Any::None,
            host => Self::from_config(&host, None)?.reflect(),
        };
        let (kind, tag) = (Any::Named(Self::KIND, Field::restore(&kind)?), Option::restore(&tag)?.unwrap_or_default());
        Ok(Self { kind, tag, keys: Field::restore(&keys)?, attrs: options.as_map(), host })
    }

    /// The dictionary that gives it.
    pub fn config(&self) -> Attributes {
        let mut options = Attributes::restore(&self.attrs).unwrap_or_default();
        options.set("kind", self.kind.clone());
        options.0.extend((!self.tag.is_empty()).then(|| ("tag".into(), self.tag.reflect())));
        options.0.extend((!self.keys.is_empty()).then(|| ("keys".into(), self.keys.reflect())));
        options.0.extend(Self::restore(&self.host).ok().map(|host| ("host".into(), host.config().as_map())));
        options
    }
}
