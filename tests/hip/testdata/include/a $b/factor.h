// Factor, in a folder whose name a dependency file must escape.
constexpr int factor = 1 + FROM_DEPENDENCY;
