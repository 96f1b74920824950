"""The version, stated once. The wheel and the installers read it here."""

VERSION = "0.1.0.dev0"
