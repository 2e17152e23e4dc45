//! Reads the printed form of a jaxpr.
//!
//! Line breaks mean nothing in it: a long equation wraps, and short ones share a line with `;` between them.

mod cursor;
mod python;
mod types;

use terrace_ir::parse::Source;
use terrace_ir::{HashMap, Result, did_you_mean};

use self::cursor::Cursor;
use super::{Atom, Equation, Jaxpr, JaxprId, Program, Variable};

impl Program {
    /// Reads a printed jaxpr.
    ///
    /// # Errors
    /// At the first syntax error, or name that is not defined.
    pub fn read(source: Source) -> Result<Self> {
        let mut reader = Reader { cursor: Cursor::new(source), jaxprs: Vec::new(), shared: Vec::new() };
        let main = reader.group()?;
        if reader.cursor.rest().is_empty() {
            Ok(Self { jaxprs: reader.jaxprs, main })
        } else {
            Err(reader.cursor.unexpected("nothing more"))
        }
    }
}

struct Reader<'a> {
    cursor: Cursor<'a>,
    jaxprs: Vec<Jaxpr>,
    /// The named jaxprs of the innermost group, each with its first use until it is defined.
    shared: Vec<HashMap<&'a str, (JaxprId, Option<Cursor<'a>>)>>,
}

/// A jaxpr that is being read, and the positions of its variables. It sees none of those around it.
#[derive(Default)]
struct Scope<'a> {
    jaxpr: Jaxpr,
    positions: HashMap<&'a str, usize>,
}

impl<'a> Reader<'a> {
    /// Reads `let name = {…} in … {…}`. A name may be used before its `let`.
    fn group(&mut self) -> Result<JaxprId> {
        self.shared.push(HashMap::default());
        while self.cursor.eat_word("let") {
            let start = self.cursor;
            let (name, id) = self.shared_jaxpr();
            if self.names().insert(name, (id, None)).is_some_and(|(_, used)| used.is_none()) {
                return Err(start.error(format_args!("the jaxpr `{name}` is defined twice")));
            }
            self.cursor.expect("=")?;
            self.jaxprs[id.0] = Jaxpr { name: Some(name.into()), ..self.jaxpr()? };
            self.cursor.expect("in")?;
        }
        let main = self.inner_jaxpr()?;
        let undefined = self.shared.pop().into_iter().flatten().filter_map(|(name, (_, used))| Some((name, used?)));
        match undefined.min_by_key(|(_, used)| used.place()) {
            Some((name, used)) => Err(used
                .error(format_args!("there is no jaxpr `{name}`"))
                .hint(format!("JAX prints it first, as `let {name} = …`: paste the whole text"))),
            None => Ok(main),
        }
    }

    fn names(&mut self) -> &mut HashMap<&'a str, (JaxprId, Option<Cursor<'a>>)> {
        self.shared.last_mut().expect("a group is open")
    }

    /// Reads the name of a jaxpr.
    fn shared_jaxpr(&mut self) -> (&'a str, JaxprId) {
        let (start, next) = (self.cursor, JaxprId(self.jaxprs.len()));
        let name = self.cursor.take(|character| !character.is_whitespace() && !"]),=".contains(character));
        let (id, _) = *self.names().entry(name).or_insert((next, Some(start)));
        self.jaxprs.extend((id == next).then(Jaxpr::default));
        (name, id)
    }

    fn inner_jaxpr(&mut self) -> Result<JaxprId> {
        let jaxpr = self.jaxpr()?;
        self.jaxprs.push(jaxpr);
        Ok(JaxprId(self.jaxprs.len() - 1))
    }

    fn jaxpr(&mut self) -> Result<Jaxpr> {
        let mut scope = Scope::default();
        scope.jaxpr.place = self.cursor.place();
        self.cursor.descend()?;
        self.cursor.expect("{")?;
        self.cursor.expect("lambda")?;
        let constants = self.binders()?;
        scope.bind(constants)?;
        self.cursor.expect(";")?;
        let inputs = self.binders()?;
        scope.jaxpr.inputs = scope.bind(inputs)?;
        self.cursor.expect(".")?;
        self.cursor.expect("let")?;
        while !self.at_outputs() {
            let equation = self.equation(&mut scope)?;
            scope.jaxpr.equations.push(equation);
            self.cursor.eat(";");
        }
        self.cursor.expect("in")?;
        self.cursor.expect("(")?;
        while !self.cursor.eat(")") {
            let atom = self.atom(&scope)?;
            scope.jaxpr.outputs.push(atom);
            self.cursor.eat(",");
        }
        self.cursor.expect("}")?;
        self.cursor.ascend();
        Ok(scope.jaxpr)
    }

    /// Whether `in (` comes next. In a long jaxpr there is also a variable called `in`.
    fn at_outputs(&self) -> bool {
        let mut ahead = self.cursor;
        ahead.eat_word("in") && ahead.rest().starts_with('(') && !ahead.at_literal()
    }

    fn at_binder(&self) -> bool {
        let mut ahead = self.cursor;
        !ahead.at_literal() && !ahead.word().is_empty() && ahead.eat(":")
    }

    fn binders(&mut self) -> Result<Vec<(Cursor<'a>, Variable)>> {
        let mut binders = Vec::new();
        while self.at_binder() {
            let (start, name) = (self.cursor, self.cursor.word().into());
            self.cursor.expect(":")?;
            binders.push((start, Variable { name, aval: self.cursor.aval()? }));
        }
        Ok(binders)
    }

    fn equation(&mut self, scope: &mut Scope<'a>) -> Result<Equation> {
        let (first_line, outputs) = (self.cursor.place().0, self.binders()?);
        if !outputs.is_empty() {
            self.cursor.expect("=")?;
        }
        let (place, primitive) = (
            self.cursor.place(),
            self.cursor.take(|character| character.is_alphanumeric() || "_-".contains(character)),
        );
        if primitive.is_empty() {
            return Err(self.cursor.unexpected("an equation, or `in` and the outputs"));
        }
        let parameters = if self.cursor.rest().starts_with('[') && !self.cursor.at_literal() {
            self.parameters()?
        } else {
            Default::default()
        };
        let mut inputs = Vec::new();
        while self.at_operand(scope) {
            inputs.push(self.atom(scope)?);
        }
        let lines = first_line..self.cursor.last_line() + 1;
        Ok(Equation { outputs: scope.bind(outputs)?, primitive: primitive.into(), parameters, inputs, place, lines })
    }

    /// Whether the equation goes on. The next may start with a bare primitive, if that defines nothing.
    fn at_operand(&self, scope: &Scope) -> bool {
        let mut ahead = self.cursor;
        let (starts_line, word) = (ahead.place().0 > ahead.last_line(), ahead.word());
        let is_primitive = starts_line && !scope.positions.contains_key(word);
        self.cursor.at_literal() || !(word.is_empty() || is_primitive || self.at_binder() || self.at_outputs())
    }

    fn atom(&mut self, scope: &Scope) -> Result<Atom> {
        if self.cursor.at_literal() {
            return self.cursor.literal();
        }
        let (start, name) = (self.cursor, self.cursor.word());
        match scope.positions.get(name) {
            Some(&position) => Ok(Atom::Variable(position)),
            None if name.is_empty() => Err(start.unexpected("a variable, or a literal with its type")),
            None if name.starts_with(|character: char| character.is_ascii_digit()) => Err(start
                .error("this literal has no type")
                .hint("older versions of JAX leave it out; write it as in `1.0:f32[]`".to_string())),
            None => Err(start
                .error(format_args!("`{name}` is not defined here"))
                .hint(did_you_mean(name, scope.positions.keys()))),
        }
    }
}

impl<'a> Scope<'a> {
    fn bind(&mut self, binders: Vec<(Cursor<'a>, Variable)>) -> Result<std::ops::Range<usize>> {
        let first = self.jaxpr.variables.len();
        for (start, variable) in binders {
            let name = { start }.word();
            if name != "_" && self.positions.insert(name, self.jaxpr.variables.len()).is_some() {
                return Err(start.error(format_args!("`{name}` is defined twice")));
            }
            self.jaxpr.variables.push(variable);
        }
        Ok(first..self.jaxpr.variables.len())
    }
}
