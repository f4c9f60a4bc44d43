#pragma once

namespace kiln {

/// Such as "0.1.0".
const char* version();

}  // namespace kiln
