//! An operation that is being put together, and its creation.

use cranelift_entity::EntityList;

use super::{Block, Ir, Operation, OperationData, Owner, Region, Span, Value, ValueData, Values};
use crate::declare::OperationInfo;
use crate::{Attribute, Context, IntoAttribute, Location, NamedAttribute, SmallVec, Type, Types, smallvec};

/// The parts of an operation that does not exist yet.
#[derive(Clone)]
pub struct OperationState<'c> {
    /// Which operation it will be.
    pub info: &'c OperationInfo,
    /// Its location.
    pub location: Location,
    /// Every operand.
    pub operands: Values,
    /// The size of each declared group of operands, when they were added group by group.
    pub segments: SmallVec<[u32; 8]>,
    /// The type of each result.
    pub result_types: Types,
    /// The value of each declared attribute.
    pub properties: SmallVec<[Option<Attribute>; 4]>,
    /// The attributes that the declaration does not list.
    pub attributes: Vec<NamedAttribute>,
    /// Regions that belong to no operation yet.
    pub regions: SmallVec<[Region; 4]>,
    /// The blocks that it may branch to.
    pub successors: SmallVec<[Block; 4]>,
}

impl<'c> OperationState<'c> {
    /// An operation with no parts.
    #[inline]
    pub fn new(info: &'c OperationInfo, location: Location) -> Self {
        Self {
            info,
            location,
            operands: Values::new(),
            segments: SmallVec::new(),
            result_types: Types::new(),
            properties: smallvec![None; info.property_count()],
            attributes: Vec::new(),
            regions: SmallVec::new(),
            successors: SmallVec::new(),
        }
    }

    /// Adds the next declared group of operands.
    #[inline]
    pub fn add_operands(&mut self, group: &[Value]) {
        self.operands.extend_from_slice(group);
        self.segments.push(group.len() as u32);
    }

    /// Sets an attribute, declared or not.
    pub fn set(&mut self, ctx: &Context, name: &str, value: impl IntoAttribute) {
        let value = value.into_attribute(ctx);
        if let Some(slot) = self.info.property_slot(name) {
            self.properties[slot] = Some(value);
            return;
        }
        let name = ctx.identifier(name);
        self.attributes.retain(|entry| entry.name != name);
        self.attributes.push(NamedAttribute { name, value });
    }

    /// Sets every entry of a dictionary.
    pub fn set_all(&mut self, ctx: &Context, entries: &[NamedAttribute]) {
        let earlier = std::mem::take(&mut self.attributes);
        for entry in entries {
            match self.info.property_slot(entry.name.as_str(ctx)) {
                Some(slot) => self.properties[slot] = Some(entry.value),
                None => self.attributes.push(*entry),
            }
        }
        self.attributes.extend(earlier.into_iter().filter(|old| entries.iter().all(|new| new.name != old.name)));
    }

    /// An attribute that has been set.
    pub fn get(&self, ctx: &Context, name: &str) -> Option<Attribute> {
        match self.info.property_slot(name) {
            Some(slot) => self.properties[slot],
            None => self.attributes.iter().find(|entry| entry.name.as_str(ctx) == name).map(|entry| entry.value),
        }
    }
}

impl<'c> Ir<'c> {
    /// Creates an operation that is in no block yet. Attributes left out take their defaults.
    pub fn create(&mut self, state: &OperationState<'c>) -> Operation {
        let (op, info) = (self.operations.next_key(), state.info);
        let results = Span { start: self.values.len() as u32, len: state.result_types.len() as u32 };
        for &ty in &state.result_types {
            self.values.push(ValueData { ty, first_use: None, owner: Owner::Operation(op) });
        }
        let properties = self.properties.len();
        self.properties.extend(state.properties.iter().zip(&info.defaults).map(|(given, default)| given.or(*default)));
        if let Some(slot) = info.segment_slot.filter(|_| !state.segments.is_empty()) {
            let sizes: SmallVec<[i64; 8]> = state.segments.iter().map(|&size| size.into()).collect();
            self.properties[properties + slot] = Some(self.dense_array_attribute(Type::I32, &sizes));
        }
        state.regions.iter().for_each(|&region| self.regions[region].parent = Some(op));
        state.successors.iter().for_each(|&block| self.blocks[block].edges += 1);
        let data = OperationData {
            info,
            location: state.location,
            order: 0,
            parent: None,
            previous: None,
            next: None,
            origin: None,
            operands: self.push_uses(op, &state.operands),
            results,
            properties: properties as u32,
            attributes: (!state.attributes.is_empty())
                .then(|| self.dictionary_attribute(state.attributes.iter().copied())),
            regions: EntityList::from_slice(&state.regions, &mut self.region_lists),
            successors: EntityList::from_slice(&state.successors, &mut self.block_lists),
        };
        self.operations.push(data)
    }
}

impl Operation {
    /// The parts of this operation apart from its regions, as the start of a similar one.
    pub fn state<'c>(self, ir: &Ir<'c>) -> OperationState<'c> {
        OperationState {
            operands: self.operands(ir).into(),
            result_types: self.result_types(ir),
            properties: self.properties(ir).into(),
            attributes: self.discardable_attributes(ir).into(),
            successors: self.successors(ir).into(),
            ..OperationState::new(self.info(ir), self.location(ir))
        }
    }
}
