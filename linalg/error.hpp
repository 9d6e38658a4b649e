#pragma once

#include <stdexcept>

namespace taut {

/// Input that taut cannot take. The message names the cause and a remedy.
class InputError : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

/// The GPU is missing, out of memory, or reported a fault.
class DeviceError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace taut
