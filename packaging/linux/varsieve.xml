<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-varsieve">
    <comment>VarSieve project</comment>
    <sub-class-of type="application/zip"/>
    <icon name="varsieve"/>
    <glob pattern="*.varsieve"/>
  </mime-type>
</mime-info>
