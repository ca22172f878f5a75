;;;; Starting Time Machine's programs, which do all the work.

(defpackage #:nodecode-time-machine
  (:use #:cl))

(in-package #:nodecode-time-machine)

(nlk:define-peripheral time-machine :not-running t)

(declaim (type list *variables*))
(defvar *variables* '()
  "The chronos section, as NAME=VALUE strings.")

(declaim (ftype (function (t) (values string &optional)) setting-text))
(defun setting-text (value)
  (typecase value
    (string value)
    (boolean (if value "true" "false"))
    (t (nlk:encode-json-object value))))

(declaim (ftype (function (list t) (values list &optional)) take-section))
(defun take-section (settings table)
  "Passes on only the keys that were written, so that Time Machine's own config decides the rest."
  (setf *variables*
        (loop for (key) on settings by #'cddr
              for name = (substitute #\_ #\- (symbol-name key))
              for value = (if (hash-table-p table) (gethash (string-downcase name) table :null) :null)
              unless (eq value :null)
                collect (format nil "TM_~a=~a" name (setting-text value))))
  settings)

(declaim (ftype (function (string) (values string &optional)) program-path))
(defun program-path (name)
  (let ((file (asdf:system-relative-pathname "nodecode-time-machine" "programs.txt")))
    (format nil "~a/~a" (uiop:read-file-line file :external-format :utf-8) name)))

(declaim (ftype (function (string) (values string &optional)) session-folder))
(defun session-folder (session)
  (or (nlk:find-session-cwd session) (uiop:native-namestring (uiop:getcwd))))

(declaim (ftype (function (string list &key (:input string) (:variables list) (:folder (or null string)))
                          (values string &optional))
                run))
(defun run (name arguments &key (input "") variables folder)
  "Answers what the program NAME prints. Pipes carry INPUT, so that no prompt or secret reaches a file."
  (let ((process (sb-ext:run-program
                  (program-path name) arguments
                  :wait nil :input :stream :output :stream :error nil :directory folder
                  :external-format '(:utf-8 :replacement #\?)
                  :environment (remove-duplicates (append (sb-ext:posix-environ) *variables* variables)
                                                  :key (lambda (entry) (subseq entry 0 (position #\= entry)))
                                                  :test #'string=))))
    (unwind-protect
         (progn
           (with-open-stream (in (sb-ext:process-input process))
             (write-string input in))
           (prog1 (uiop:slurp-stream-string (sb-ext:process-output process))
             (sb-ext:process-wait process)))
      (sb-ext:process-close process))))
