//! Writes the `{-# … #-}` section: the resources that were mentioned, and those for other tools.

use super::Printer;
use crate::{ExternalResource, HashMap, ResourceValue};

impl Printer<'_, '_> {
    pub(super) fn resource_section(&mut self) {
        let ir = self.ir;
        if ir.resources.is_empty() && ir.external_resources.is_empty() {
            return;
        }
        let mut unwritten: HashMap<_, _> = ir.resources.iter().map(|resource| (resource.0, resource)).collect();
        let group = ir.identifier("builtin");
        let mentioned = self.resources.iter().filter_map(|key| unwritten.remove(key));
        let mentioned: Vec<_> = mentioned
            .map(|(key, alignment, bytes)| ExternalResource {
                group,
                key: *key,
                value: ResourceValue::Blob(*alignment, bytes.clone()),
            })
            .collect();
        if mentioned.is_empty() && ir.external_resources.is_empty() {
            return;
        }
        self.text("\n{-#\n");
        let has_first = self.resource_groups("  dialect_resources", &mentioned);
        self.resource_groups(
            if has_first { ",\n  external_resources" } else { "  external_resources" },
            &ir.external_resources,
        );
        self.text("\n#-}\n");
    }

    /// Writes the resources that are not too long under a heading, and says whether there were any.
    fn resource_groups(&mut self, heading: &str, resources: &[ExternalResource]) -> bool {
        let mut order = HashMap::default();
        for resource in resources {
            let next = order.len();
            order.entry(resource.group).or_insert(next);
        }
        let limit = self.options.elide_resources_over;
        let mut kept: Vec<_> = resources.iter().collect();
        kept.retain(|resource| limit.is_none_or(|limit| self.resource_length(&resource.value) <= limit));
        crate::sort_by_key(&mut kept, |resource| order[&resource.group]);
        for (index, group) in kept.chunk_by(|a, b| a.group == b.group).enumerate() {
            let ir = self.ir;
            if index == 0 {
                self.text(heading).text(": {\n    ")
            } else {
                self.text(",\n    ")
            };
            self.text(group[0].group.as_str(ir)).text(": {");
            for (index, resource) in group.iter().enumerate() {
                self.text_if(index > 0, ",").text("\n      ").name(resource.key.as_str(ir)).text(": ");
                self.resource_value(&resource.value);
            }
            self.text("\n    }");
        }
        self.text_if(!kept.is_empty(), "\n  }");
        !kept.is_empty()
    }

    fn resource_length(&self, value: &ResourceValue) -> usize {
        match value {
            ResourceValue::Blob(_, bytes) => "\"0x00000000\"".len() + 2 * bytes.len(),
            _ => super::standalone(self, |p| p.resource_value(value)).len(),
        }
    }

    fn resource_value(&mut self, value: &ResourceValue) -> &mut Self {
        match value {
            ResourceValue::Bool(value) => self.display(value),
            ResourceValue::String(bytes) => self.string(bytes),
            ResourceValue::Blob(alignment, bytes) => {
                self.text("\"0x").hex(&alignment.to_le_bytes()).hex(bytes).text("\"")
            }
        }
    }
}
