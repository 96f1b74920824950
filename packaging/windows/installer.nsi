; A per-user installer. build.py defines VERSION, FROZEN, ICON and OUTPUT.
; Windows' own NSIS has only the 32-bit stub, which installs a 64-bit program as well.
!if /FileExists "${NSISDIR}/Stubs/lzma_solid-amd64-unicode"
  Target amd64-unicode
!else
  Unicode true
!endif
!include MUI2.nsh

Name "VarSieve"
OutFile "${OUTPUT}"
RequestExecutionLevel user
ManifestDPIAware true
SetCompressor /SOLID lzma
BrandingText "VarSieve ${VERSION}"

!define UNINSTALL_KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall\VarSieve"
!define CLASSES "Software\Classes"
!define APP "$INSTDIR\VarSieveApp.exe"
InstallDir "$LOCALAPPDATA\Programs\VarSieve"
InstallDirRegKey HKCU "${UNINSTALL_KEY}" "InstallLocation"

!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_FINISHPAGE_RUN "${APP}"
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

; A running program cannot be opened for writing, and trying that changes nothing.
!macro AbortIfRunning PROGRAM
  ${If} ${FileExists} "${PROGRAM}"
    ClearErrors
    FileOpen $0 "${PROGRAM}" a
    ${If} ${Errors}
      MessageBox MB_ICONSTOP "VarSieve is running. Close it, and try again." /SD IDOK
      Abort
    ${EndIf}
    FileClose $0
  ${EndIf}
!macroend

; Only what was installed, since the folder may hold the user's own files too.
!macro RemoveProgram
  !insertmacro AbortIfRunning "${APP}"
  !insertmacro AbortIfRunning "$INSTDIR\varsieve.exe"
  Delete "${APP}"
  Delete "$INSTDIR\varsieve.exe"
  RMDir /r "$INSTDIR\varsieve-lib"
!macroend

!macro RefreshFileTypes
  System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)"
!macroend

Section
  !insertmacro RemoveProgram
  SetOutPath "$INSTDIR"
  File /r "${FROZEN}\*"
  WriteUninstaller "$INSTDIR\uninstall-varsieve.exe"

  SetOutPath "$DOCUMENTS"  ; The shortcuts start there.
  CreateShortcut "$SMPROGRAMS\VarSieve.lnk" "${APP}"
  CreateShortcut "$SMPROGRAMS\VarSieve command line.lnk" "$SYSDIR\cmd.exe" '/k set "PATH=$INSTDIR;%PATH%"' "${APP}"

  WriteRegStr HKCU "${CLASSES}\.varsieve" "" "VarSieve.Project"
  WriteRegStr HKCU "${CLASSES}\VarSieve.Project" "" "VarSieve project"
  WriteRegStr HKCU "${CLASSES}\VarSieve.Project\DefaultIcon" "" "${APP},0"
  WriteRegStr HKCU "${CLASSES}\VarSieve.Project\shell\open\command" "" '"${APP}" "%1"'
  !insertmacro RefreshFileTypes

  WriteRegStr HKCU "${UNINSTALL_KEY}" "DisplayName" "VarSieve"
  WriteRegStr HKCU "${UNINSTALL_KEY}" "DisplayVersion" "${VERSION}"
  WriteRegStr HKCU "${UNINSTALL_KEY}" "DisplayIcon" "${APP}"
  WriteRegStr HKCU "${UNINSTALL_KEY}" "InstallLocation" "$INSTDIR"
  WriteRegStr HKCU "${UNINSTALL_KEY}" "UninstallString" '"$INSTDIR\uninstall-varsieve.exe"'
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" "NoModify" 1
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" "NoRepair" 1
SectionEnd

Section Uninstall
  !insertmacro RemoveProgram
  Delete "$INSTDIR\uninstall-varsieve.exe"
  RMDir "$INSTDIR"
  Delete "$SMPROGRAMS\VarSieve.lnk"
  Delete "$SMPROGRAMS\VarSieve command line.lnk"

  ; Autosaved work, if there is any, stays.
  RMDir /r "$LOCALAPPDATA\VarSieve\Cache"
  RMDir /r "$LOCALAPPDATA\VarSieve\Logs"
  RMDir "$LOCALAPPDATA\VarSieve\autosave"
  RMDir "$LOCALAPPDATA\VarSieve"

  DeleteRegKey HKCU "${CLASSES}\.varsieve"
  DeleteRegKey HKCU "${CLASSES}\VarSieve.Project"
  DeleteRegKey HKCU "${UNINSTALL_KEY}"
  DeleteRegKey HKCU "Software\VarSieve"
  !insertmacro RefreshFileTypes
SectionEnd
