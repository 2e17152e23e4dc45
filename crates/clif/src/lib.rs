//! Translates machine form to Cranelift IR.
