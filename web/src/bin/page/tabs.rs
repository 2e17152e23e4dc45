//! The ways in which each kind of stage can be shown.

use terrace::StageKind;
use terrace::link::Tab;

use crate::app::App;

type Tabs = &'static [(Tab, &'static str)];

const OF_IR: Tabs = &[
    (Tab::Diff, "Diff"),
    (Tab::Ir, "IR"),
    (Tab::Rewrites, "Rewrites"),
    (Tab::ControlFlow, "Control flow"),
    (Tab::Dataflow, "Dataflow"),
    (Tab::Iterations, "Iterations"),
    (Tab::Step, "Step"),
];
const OF_TREE: Tabs = &[
    (Tab::Diff, "Diff"),
    (Tab::Tree, "Tree"),
    (Tab::Ir, "Script"),
    (Tab::Json, "JSON"),
    (Tab::Equality, "Equality"),
    (Tab::ControlFlow, "Control flow"),
    (Tab::Dataflow, "Dataflow"),
    (Tab::Iterations, "Iterations"),
    (Tab::Step, "Step"),
];
const OF_KERNEL: Tabs = &[
    (Tab::Diff, "Diff"),
    (Tab::Ir, "Kernel"),
    (Tab::Iterations, "Domain"),
    (Tab::Dependencies, "Dependencies"),
    (Tab::Arguments, "Arguments"),
    (Tab::ControlFlow, "Control flow"),
    (Tab::Dataflow, "Dataflow"),
    (Tab::Step, "Step"),
];
pub const PROCESSORS: Tabs =
    &[(Tab::Native, "Cranelift IR"), (Tab::X86, "x86-64"), (Tab::Aarch64, "AArch64"), (Tab::Riscv, "RISC-V")];

/// Whether a tab shows what the last stage becomes, and not the selected one.
pub fn is_output(tab: Tab) -> bool {
    tab == Tab::Wasm || PROCESSORS.iter().any(|&(own, _)| own == tab)
}

impl App {
    /// The kind of a stage, which is the IR's if there is no such stage.
    pub fn kind(&self, stage: usize) -> StageKind {
        self.stages().get(stage).map_or(StageKind::Source, |stage| stage.kind)
    }

    /// The tabs of the selected stage. Where a script takes a new kind of form, there is nothing to compare it with.
    pub fn tabs(&self) -> Tabs {
        let all = match self.kind(self.stage()) {
            StageKind::Tree => OF_TREE,
            StageKind::Kernel => OF_KERNEL,
            _ => OF_IR,
        };
        &all[usize::from(self.kind(0).is_of_script() && self.against() == self.stage())..]
    }

    /// The chosen tab, or else the stage's first. The choice stands for the next stage that has it.
    pub fn tab(&self) -> Tab {
        let (chosen, tabs) = (self.document.view.tab, self.tabs());
        if is_output(chosen) || tabs.iter().any(|&(own, _)| own == chosen) { chosen } else { tabs[0].0 }
    }
}
