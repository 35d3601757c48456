//! The macro that turns a list of folders into modules, descriptors and public builders.

/// Each line names a folder, then any descriptors that it has beside `DESCRIPTOR`, and then the
/// Cargo feature that it needs. Without that feature, or without `runtime`, a folder is only its
/// `descriptor.rs`.
macro_rules! folders {
    ($descriptor:ty, codec: $has_codec:literal; $($folder:ident $(+ $more:ident)* $(if $feature:literal)?;)*) => {
        $(
            #[cfg(all(feature = "runtime" $(, feature = $feature)?))]
            pub mod $folder;
            #[cfg(not(all(feature = "runtime" $(, feature = $feature)?)))]
            pub mod $folder {
                pub mod descriptor;
            }
        )*

        #[cfg(feature = "runtime")]
        pub(crate) mod builders {
            $($(#[cfg(feature = $feature)])? pub use super::$folder::builder::*;)*
        }

        /// Each feature that a folder needs, and whether it is on.
        pub(crate) const FEATURES: &[(&str, bool)] = &[$($(($feature, cfg!(feature = $feature)),)?)*];

        pub(crate) fn registered() -> Vec<table_core::connector::Registered<$descriptor>> {
            use table_core::connector::{Provider, Registered};
            let mut all = Vec::new();
            $(
                let provider = Provider::Library {
                    feature: <[&str]>::first(&[$($feature)?]).copied(),
                    codec: $has_codec.then_some(concat!("format::", stringify!($folder), "::CODEC")),
                };
                let descriptors = [&$folder::descriptor::DESCRIPTOR $(, &$folder::descriptor::$more)*];
                all.extend(descriptors.map(|descriptor| Registered { descriptor, provider }));
            )*
            all
        }
    };
}
pub(crate) use folders;
