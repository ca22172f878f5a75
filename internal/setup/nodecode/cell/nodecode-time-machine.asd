;;;; Written by tm install, and removed by tm uninstall.

(defsystem "nodecode-time-machine"
  :description "Records each tool call with Time Machine, and offers Chronos."
  :depends-on ("nodecode")
  :serial t
  :components ((:file "programs") (:file "record") (:file "cell")))
