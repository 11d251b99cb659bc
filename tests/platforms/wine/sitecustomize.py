"""Windows Python runs this as it starts. It works round two things that Wine does and Windows does not."""

import mimetypes
import sys

# Wine's WMI cannot answer the questions that the platform module asks.
sys.modules["_wmi"] = None
# Under Wine, Linux's own lists of types can be read, and would hide those in the registry.
mimetypes.knownfiles.clear()
