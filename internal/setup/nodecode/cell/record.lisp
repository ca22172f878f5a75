;;;; Telling the recorder of turns and tool calls.

(in-package #:nodecode-time-machine)

(defstruct session
  "What is kept between the events of one of Nodecode's sessions."
  (started nil :type boolean)
  (turn nil :type (or null string))
  (prompt "" :type string)
  (ending nil :type (or null sb-thread:thread)))

(declaim (type hash-table *sessions*))
(defvar *sessions* (make-hash-table :test #'equal :synchronized t))

(declaim (ftype (function (string) (values session &optional)) find-session))
(defun find-session (id)
  (sb-ext:with-locked-hash-table (*sessions*)
    (or (gethash id *sessions*) (setf (gethash id *sessions*) (make-session)))))

(declaim (ftype (function (string string &rest t) (values string &optional)) send))
(defun send (event id &rest fields)
  "Records one event of session ID, and answers the recorder's note for the model. It signals nothing."
  (handler-case
      (prog1 (run "tm-hook" '("--agent" "nodecode")
                  :input (nlk:encode-json-object
                          (apply #'nlk:make-json-object
                                 "cell_event" event "session" id "folder" (session-folder id) fields)))
        (nle:notice nil :key "nodecode-time-machine"))
    (error (condition)
      (ignore-errors
       (nle:notice (format nil "Time Machine is not recording: ~a. Run tm doctor." condition)
                   :level :warning :key "nodecode-time-machine"))
      "")))

(declaim (ftype (function (string string) (values string &optional)) begin-turn))
(defun begin-turn (id turn)
  "Records the prompt ahead of the turn's first call, and after the end of the turn before."
  (let ((session (find-session id)))
    (when (session-ending session)
      (sb-thread:join-thread (shiftf (session-ending session) nil) :default nil))
    (concatenate 'string
                 (unless (shiftf (session-started session) t)
                   (send "start" id))
                 (unless (equal turn (shiftf (session-turn session) turn))
                   (send "prompt" id "turn" turn "text" (shiftf (session-prompt session) ""))))))

(declaim (ftype (function (t string) (values t &optional)) with-note))
(defun with-note (result note)
  (cond ((or (string= note "") (not (stringp result))) result)
        ((uiop:string-prefix-p "ERROR" result) (nle:failure (format nil "~a~2%~a" result note)))
        (t (format nil "~a~2%~a" result note))))

(declaim (ftype (function (list function) *) around-tool))
(defun around-tool (op next)
  "The call's values, errors and exits all pass through. Only the note after a restore is added."
  (let* ((turn (nle:turn))
         (id (getf turn :session-id))
         (turn-id (getf turn :turn-id)))
    (unless (and (stringp id) (stringp turn-id))
      (return-from around-tool (funcall next op)))
    (flet ((tell (event &rest fields)
             (apply #'send event id "turn" turn-id "call" (or (getf op :call-id) "") "tool" (getf op :name)
                    "arguments" (getf op :arguments) fields)))
      (let ((note (concatenate 'string (begin-turn id turn-id) (tell "before")))
            (answer '())
            (ending "cut"))
        (unwind-protect
             (handler-bind ((error (lambda (condition)
                                     (setf ending "error" answer (list (ignore-errors (princ-to-string condition)))))))
               (setf answer (multiple-value-list (funcall next op))
                     ending "returned"))
          (setf note (concatenate 'string note
                                  (tell "after" "ending" ending "text" (if (stringp (first answer)) (first answer) "")))))
        (values-list (and answer (cons (with-note (first answer) note) (rest answer))))))))

(declaim (ftype (function (list function) *) watch-frame))
(defun watch-frame (op next)
  "Runs on the thread that feeds every shell, so it waits for no program."
  (multiple-value-bind (fact payload) (nlk:frame-fact op)
    (let ((id (getf op :session-id)))
      (cond ((not (stringp id)))
            ((equal fact "turn.input_committed")
             (setf (session-prompt (find-session id)) (or (nlk:json-value payload :string "message") "")))
            ((member fact '("turn.completed" "turn.failed" "turn.cancelled") :test #'equal)
             (let* ((session (find-session id))
                    (turn (shiftf (session-turn session) nil)))
               (when turn
                 (setf (session-ending session)
                       (sb-thread:make-thread #'send :name "time-machine" :arguments (list "stop" id "turn" turn)))))))))
  (funcall next op))
