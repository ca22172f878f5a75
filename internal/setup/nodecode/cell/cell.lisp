;;;; The model's tools, the commands, and the cell's declaration.

(in-package #:nodecode-time-machine)

(declaim (ftype (function (string &rest string) (values list &optional)) schema))
(defun schema (description &rest names-and-types)
  (let ((properties (loop for (name type) on names-and-types by #'cddr
                          append (list name (nlk:make-json-object "type" type)))))
    (list :description description
          :parameters (nlk:make-json-object "type" "object" "properties" (apply #'nlk:make-json-object properties)))))

(declaim (ftype (function (string hash-table) (values string &optional)) mcp-request))
(defun mcp-request (name arguments)
  (format nil "~@{~a~%~}"
          "{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"initialize\",\"params\":{\"protocolVersion\":\"2025-06-18\",\"capabilities\":{},\"clientInfo\":{\"name\":\"nodecode\",\"version\":\"1\"}}}"
          "{\"jsonrpc\":\"2.0\",\"method\":\"notifications/initialized\"}"
          (nlk:encode-json-object
           (nlk:make-json-object "jsonrpc" "2.0" "id" 2 "method" "tools/call"
                                 "params" (nlk:make-json-object "name" name "arguments" arguments)))))

(declaim (ftype (function (string hash-table) (values t &optional)) call-tool))
(defun call-tool (name arguments)
  (handler-case
      (let* ((id (getf (nle:turn) :session-id))
             (output (run "tm-mcp" (list "--session" id) :folder (session-folder id) :input (mcp-request name arguments)))
             (reply (loop for line in (uiop:split-string output :separator '(#\Newline))
                          for message = (and (string/= line "") (nlk:decode-json line))
                          when (eql 2 (nlk:json-value message :integer "id")) return message))
             (content (nlk:json-value reply :array "result" "content")))
        (cond ((null reply) (error "tm-mcp gave no answer; ask the user to run tm doctor"))
              ((null content) (error "~a is turned off; the user can change model_tools in the chronos section" name))
              ((nlk:json-value reply :boolean "result" "isError") (nle:failure (nlk:json-value (elt content 0) :string "text")))
              (t (nlk:json-value (elt content 0) :string "text"))))
    (error (condition)
      (nle:failure (nlk:encode-json-object (nlk:make-json-object "status" "error" "error" (princ-to-string condition)))))))

(declaim (ftype (function (string) (values function &optional)) tool command))
(defun tool (name)
  (lambda (arguments) (call-tool name arguments)))

(defun command (name)
  (lambda (text id)
    ;; A command that runs inside a turn was started by the model, and may only look.
    (run "tm" (list "slash" "--command" name "--surface" "none" "--origin" (if (nle:turn) "plugin" "composer") "--" (or text ""))
         :folder (session-folder id) :variables (list (format nil "NODECODE_SESSION_ID=~a" id)))))

(nle:define-cell time-machine
  (:section ("chronos")
    (:guide "every key is optional; one that is left out has its value from Time Machine's own settings")
    ("workspace" :path :doc "the project's root, for a session that works inside it")
    ("auto_snapshot" :boolean :default t :doc "take a snapshot around each call that can change files")
    ("max_checkpoints" :integer :min 1 :doc "the most checkpoints in one list")
    ("clean_untracked" :boolean :default t :doc "a rollback deletes the files that were created since")
    ("ignored" :list :doc "gitignore patterns for files that are never copied")
    ("max_diff_chars" :integer :min 1 :doc "the most characters in one page of a diff")
    ("timeout_seconds" :integer :min 1 :doc "the longest that a call waits for a snapshot")
    ("model_tools" :choice :options '("off" "read" "rollback") :default "read" :doc "rollback lets the model put files back"))
  (:settings #'take-section)
  (:hook :tool #'around-tool)
  (:hook :frame #'watch-frame)
  (:tool "chronos_checkpoint" (schema "Save the project's files as a checkpoint." "description" "string")
         (tool "chronos_checkpoint"))
  (:tool "chronos_list_checkpoints" (schema "List checkpoints, newest first." "limit" "integer")
         (tool "chronos_list_checkpoints"))
  (:tool "chronos_diff"
         (schema "Diff what checkpoint_id changed, or from_checkpoint to to_checkpoint (default WORKTREE). Paged."
                 "checkpoint_id" "string" "from_checkpoint" "string" "to_checkpoint" "string"
                 "path" "string" "offset" "integer" "max_chars" "integer")
         (tool "chronos_diff"))
  (:tool "chronos_rollback"
         (schema "Put the files back to checkpoint_id or \"latest\", if the user has turned this on. clean=false keeps files created since."
                 "checkpoint_id" "string" "clean" "boolean")
         (tool "chronos_rollback"))
  (:command "chronos" (command "chronos") :description "List, compare and roll back checkpoints" :argument-hint "[diff ID | rollback ID | help]")
  (:command "tm" (command "tm") :description "Run a verb of Time Machine" :argument-hint "[VERB | help]")
  (:start (lambda () (nle:on-stop (lambda () (nle:notice nil :key "nodecode-time-machine"))))))
