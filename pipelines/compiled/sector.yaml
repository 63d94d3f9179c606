# PIPELINE DEFINITION
# Name: tessvet-sector
# Description: Classify the TCEs of light curves, DV files and TCE tables that are in a bucket. Contacts no archive. Example: paths s3://tessvet/my-sector, and known_lists s3://tessvet/toi.csv to tell which planets are new. With search true, light curves alone are enough.
# Inputs:
#    candidates: str [Default: '']
#    known_lists: str [Default: '']
#    max_period_days: float [Default: 0.0]
#    min_period_days: float [Default: 0.2]
#    model: str [Default: 'models:/tessvet@champion']
#    out: str [Default: '']
#    paths: str
#    search: bool [Default: False]
#    search_threshold: float [Default: 0.0]
#    shard_count: int [Default: 4.0]
#    store: str [Default: 's3://tessvet/store']
# Outputs:
#    Output: str
components:
  comp-check-sector-form:
    executorLabel: exec-check-sector-form
    inputDefinitions:
      parameters:
        candidates:
          parameterType: STRING
        known_lists:
          parameterType: STRING
        max_period_days:
          parameterType: NUMBER_DOUBLE
        min_period_days:
          parameterType: NUMBER_DOUBLE
        model:
          parameterType: STRING
        out:
          parameterType: STRING
        paths:
          parameterType: STRING
        search:
          parameterType: BOOLEAN
        search_threshold:
          parameterType: NUMBER_DOUBLE
        shard_count:
          parameterType: NUMBER_INTEGER
        store:
          parameterType: STRING
    outputDefinitions:
      parameters:
        Output:
          parameterType: STRING
  comp-for-loop-1:
    dag:
      tasks:
        preprocess-shard:
          cachingOptions: {}
          componentRef:
            name: comp-preprocess-shard
          inputs:
            parameters:
              shard:
                componentInputParameter: pipelinechannel--plan-sector-Output-loop-item
          retryPolicy:
            backoffDuration: 10s
            backoffFactor: 2.0
            backoffMaxDuration: 2592000s
            maxRetryCount: 2
            policy: POLICY_ALWAYS
          taskInfo:
            name: Measure one shard
    inputDefinitions:
      parameters:
        pipelinechannel--plan-sector-Output:
          parameterType: LIST
        pipelinechannel--plan-sector-Output-loop-item:
          parameterType: STRING
  comp-plan-sector:
    executorLabel: exec-plan-sector
    inputDefinitions:
      parameters:
        form:
          parameterType: STRING
    outputDefinitions:
      parameters:
        Output:
          parameterType: LIST
  comp-preprocess-shard:
    executorLabel: exec-preprocess-shard
    inputDefinitions:
      parameters:
        shard:
          parameterType: STRING
  comp-write-catalogue:
    executorLabel: exec-write-catalogue
    inputDefinitions:
      parameters:
        form:
          parameterType: STRING
        shards:
          parameterType: LIST
    outputDefinitions:
      artifacts:
        catalogue:
          artifactType:
            schemaTitle: system.Artifact
            schemaVersion: 0.0.1
        counts:
          artifactType:
            schemaTitle: system.Metrics
            schemaVersion: 0.0.1
        files:
          artifactType:
            schemaTitle: system.Artifact
            schemaVersion: 0.0.1
        report:
          artifactType:
            schemaTitle: system.HTML
            schemaVersion: 0.0.1
        summary:
          artifactType:
            schemaTitle: system.Markdown
            schemaVersion: 0.0.1
      parameters:
        Output:
          parameterType: STRING
deploymentSpec:
  executors:
    exec-check-sector-form:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - check_sector_form
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef check_sector_form(\n    paths: str,\n    known_lists: str,\n\
          \    candidates: str,\n    search: bool,\n    min_period_days: float,\n\
          \    max_period_days: float,\n    search_threshold: float,\n    model: str,\n\
          \    out: str,\n    store: str,\n    shard_count: int,\n) -> str:\n    \"\
          \"\"Check every field.\"\"\"\n    fields = dict(locals())\n    from tessvet.stages.pipeline\
          \ import sector\n\n    return sector.check_form(fields)\n\n"
        image: localhost/tessvet:0.2.0
        resources:
          cpuLimit: 2.0
          cpuRequest: 0.25
          memoryLimit: 17.179869184
          memoryRequest: 0.536870912
          resourceCpuLimit: '2'
          resourceCpuRequest: 250m
          resourceMemoryLimit: 16Gi
          resourceMemoryRequest: 512Mi
    exec-plan-sector:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - plan_sector
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef plan_sector(form: str) -> list[str]:\n    \"\"\"List the files,\
          \ read the tables, and pin the model.\"\"\"\n    from tessvet.stages.pipeline\
          \ import sector\n\n    return sector.list_files(form)\n\n"
        image: localhost/tessvet:0.2.0
        resources:
          cpuLimit: 2.0
          cpuRequest: 1.0
          memoryLimit: 17.179869184
          memoryRequest: 2.147483648
          resourceCpuLimit: '2'
          resourceCpuRequest: '1'
          resourceMemoryLimit: 16Gi
          resourceMemoryRequest: 2Gi
    exec-preprocess-shard:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - preprocess_shard
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef preprocess_shard(shard: str) -> None:\n    \"\"\"Make the views\
          \ of one shard's stars, after searching them if that was asked for.\"\"\"\
          \n    from tessvet.stages.pipeline import sector\n\n    sector.measure(shard)\n\
          \n"
        image: localhost/tessvet:0.2.0
        resources:
          cpuLimit: 2.0
          cpuRequest: 0.5
          memoryLimit: 4.294967296
          memoryRequest: 1.073741824
          resourceCpuLimit: '2'
          resourceCpuRequest: 500m
          resourceMemoryLimit: 4Gi
          resourceMemoryRequest: 1Gi
    exec-write-catalogue:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - write_catalogue
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef write_catalogue(\n    form: str,\n    shards: list[str],\n  \
          \  summary: Output[Markdown],\n    report: Output[HTML],\n    catalogue:\
          \ Output[Artifact],\n    files: Output[Artifact],\n    counts: Output[Metrics],\n\
          ) -> str:\n    \"\"\"Score every TCE, write the catalogue and show it. Returns\
          \ its folder.\"\"\"\n    from tessvet.stages.pipeline import artifacts,\
          \ sector\n\n    return sector.write_catalogue(form, shards, artifacts.CatalogueArtifacts(summary,\
          \ report, catalogue, files, counts))\n\n"
        image: localhost/tessvet:0.2.0
        resources:
          cpuLimit: 2.0
          cpuRequest: 1.0
          memoryLimit: 17.179869184
          memoryRequest: 2.147483648
          resourceCpuLimit: '2'
          resourceCpuRequest: '1'
          resourceMemoryLimit: 16Gi
          resourceMemoryRequest: 2Gi
pipelineInfo:
  description: 'Classify the TCEs of light curves, DV files and TCE tables that are
    in a bucket. Contacts no archive. Example: paths s3://tessvet/my-sector, and known_lists
    s3://tessvet/toi.csv to tell which planets are new. With search true, light curves
    alone are enough.'
  name: tessvet-sector
root:
  dag:
    outputs:
      parameters:
        Output:
          valueFromParameter:
            outputParameterKey: Output
            producerSubtask: write-catalogue
    tasks:
      check-sector-form:
        cachingOptions: {}
        componentRef:
          name: comp-check-sector-form
        inputs:
          parameters:
            candidates:
              componentInputParameter: candidates
            known_lists:
              componentInputParameter: known_lists
            max_period_days:
              componentInputParameter: max_period_days
            min_period_days:
              componentInputParameter: min_period_days
            model:
              componentInputParameter: model
            out:
              componentInputParameter: out
            paths:
              componentInputParameter: paths
            search:
              componentInputParameter: search
            search_threshold:
              componentInputParameter: search_threshold
            shard_count:
              componentInputParameter: shard_count
            store:
              componentInputParameter: store
        retryPolicy:
          backoffDuration: 10s
          backoffFactor: 2.0
          backoffMaxDuration: 2592000s
          maxRetryCount: 2
          policy: POLICY_ON_ERROR
        taskInfo:
          name: Check the form
      for-loop-1:
        componentRef:
          name: comp-for-loop-1
        dependentTasks:
        - plan-sector
        inputs:
          parameters:
            pipelinechannel--plan-sector-Output:
              taskOutputParameter:
                outputParameterKey: Output
                producerTask: plan-sector
        parameterIterator:
          itemInput: pipelinechannel--plan-sector-Output-loop-item
          items:
            inputParameter: pipelinechannel--plan-sector-Output
        taskInfo:
          name: Measure the signals
      plan-sector:
        cachingOptions: {}
        componentRef:
          name: comp-plan-sector
        dependentTasks:
        - check-sector-form
        inputs:
          parameters:
            form:
              taskOutputParameter:
                outputParameterKey: Output
                producerTask: check-sector-form
        retryPolicy:
          backoffDuration: 10s
          backoffFactor: 2.0
          backoffMaxDuration: 2592000s
          maxRetryCount: 2
          policy: POLICY_ALWAYS
        taskInfo:
          name: List the files
      write-catalogue:
        cachingOptions: {}
        componentRef:
          name: comp-write-catalogue
        dependentTasks:
        - check-sector-form
        - for-loop-1
        - plan-sector
        inputs:
          parameters:
            form:
              taskOutputParameter:
                outputParameterKey: Output
                producerTask: check-sector-form
            shards:
              taskOutputParameter:
                outputParameterKey: Output
                producerTask: plan-sector
        retryPolicy:
          backoffDuration: 10s
          backoffFactor: 2.0
          backoffMaxDuration: 2592000s
          maxRetryCount: 2
          policy: POLICY_ALWAYS
        taskInfo:
          name: Score and show the results
  inputDefinitions:
    parameters:
      candidates:
        defaultValue: ''
        description: Type the path of a table of your signals (tic_id, period_days,
          epoch_btjd, duration_hours), or nothing.
        isOptional: true
        parameterType: STRING
      known_lists:
        defaultValue: ''
        description: Type the paths of TOI, community-candidate or eclipsing-binary
          lists, or nothing.
        isOptional: true
        parameterType: STRING
      max_period_days:
        defaultValue: 0.0
        description: Type the longest period to search for, or 0 for any.
        isOptional: true
        parameterType: NUMBER_DOUBLE
      min_period_days:
        defaultValue: 0.2
        description: Type the shortest period to search for, from 0.1 up.
        isOptional: true
        parameterType: NUMBER_DOUBLE
      model:
        defaultValue: models:/tessvet@champion
        description: Type models:/tessvet@champion, a version such as models:/tessvet/3,
          an s3:// folder, or bundled.
        isOptional: true
        parameterType: STRING
      out:
        defaultValue: ''
        description: Type the catalogue's folder, or nothing for a new one below classified/
          in the store.
        isOptional: true
        parameterType: STRING
      paths:
        description: Type one or more folders or files, as in s3://tessvet/my-sector,
          s3://tessvet/more.
        parameterType: STRING
      search:
        defaultValue: false
        description: Type true to search the light curves for transits, in place of
          reading TCEs.
        isOptional: true
        parameterType: BOOLEAN
      search_threshold:
        defaultValue: 0.0
        description: Type the least significance of a signal, from 4 up, or 0 for
          the default.
        isOptional: true
        parameterType: NUMBER_DOUBLE
      shard_count:
        defaultValue: 4.0
        description: Type how many pods share the stars, from 1 to 64.
        isOptional: true
        parameterType: NUMBER_INTEGER
      store:
        defaultValue: s3://tessvet/store
        description: Type the s3://BUCKET/PREFIX for downloads, work files and results,
          with no keys.
        isOptional: true
        parameterType: STRING
  outputDefinitions:
    parameters:
      Output:
        parameterType: STRING
schemaVersion: 2.1.0
sdkVersion: kfp-2.18.2
---
platforms:
  kubernetes:
    deploymentSpec:
      executors:
        exec-check-sector-form:
          configMapAsEnv:
          - configMapName: tessvet
            configMapNameParameter:
              runtimeValue:
                constant: tessvet
            keyToEnv:
            - configMapKey: AWS_ENDPOINT_URL
              envVar: TESSVET_STORE_AWS_ENDPOINT_URL
            - configMapKey: AWS_DEFAULT_REGION
              envVar: TESSVET_STORE_AWS_DEFAULT_REGION
            optional: true
          - configMapName: tessvet
            configMapNameParameter:
              runtimeValue:
                constant: tessvet
            keyToEnv:
            - configMapKey: MLFLOW_TRACKING_URI
              envVar: MLFLOW_TRACKING_URI
            optional: false
          emptyDirMounts:
          - mountPath: /tmp
            volumeName: tmp
          - medium: Memory
            mountPath: /dev/shm
            sizeLimit: 1Gi
            volumeName: shared-memory
          podMetadata:
            labels:
              app.kubernetes.io/name: tessvet-task
          secretAsEnv:
          - keyToEnv:
            - envVar: TESSVET_STORE_AWS_ACCESS_KEY_ID
              secretKey: AWS_ACCESS_KEY_ID
            - envVar: TESSVET_STORE_AWS_SECRET_ACCESS_KEY
              secretKey: AWS_SECRET_ACCESS_KEY
            optional: true
            secretName: tessvet-s3
            secretNameParameter:
              runtimeValue:
                constant: tessvet-s3
          securityContext:
            runAsGroup: '10001'
            runAsNonRoot: true
            runAsUser: '10001'
        exec-plan-sector:
          configMapAsEnv:
          - configMapName: tessvet
            configMapNameParameter:
              runtimeValue:
                constant: tessvet
            keyToEnv:
            - configMapKey: AWS_ENDPOINT_URL
              envVar: TESSVET_STORE_AWS_ENDPOINT_URL
            - configMapKey: AWS_DEFAULT_REGION
              envVar: TESSVET_STORE_AWS_DEFAULT_REGION
            optional: true
          - configMapName: tessvet
            configMapNameParameter:
              runtimeValue:
                constant: tessvet
            keyToEnv:
            - configMapKey: MLFLOW_TRACKING_URI
              envVar: MLFLOW_TRACKING_URI
            optional: false
          emptyDirMounts:
          - mountPath: /tmp
            volumeName: tmp
          - medium: Memory
            mountPath: /dev/shm
            sizeLimit: 1Gi
            volumeName: shared-memory
          podMetadata:
            labels:
              app.kubernetes.io/name: tessvet-task
          secretAsEnv:
          - keyToEnv:
            - envVar: TESSVET_STORE_AWS_ACCESS_KEY_ID
              secretKey: AWS_ACCESS_KEY_ID
            - envVar: TESSVET_STORE_AWS_SECRET_ACCESS_KEY
              secretKey: AWS_SECRET_ACCESS_KEY
            optional: true
            secretName: tessvet-s3
            secretNameParameter:
              runtimeValue:
                constant: tessvet-s3
          securityContext:
            runAsGroup: '10001'
            runAsNonRoot: true
            runAsUser: '10001'
        exec-preprocess-shard:
          configMapAsEnv:
          - configMapName: tessvet
            configMapNameParameter:
              runtimeValue:
                constant: tessvet
            keyToEnv:
            - configMapKey: AWS_ENDPOINT_URL
              envVar: TESSVET_STORE_AWS_ENDPOINT_URL
            - configMapKey: AWS_DEFAULT_REGION
              envVar: TESSVET_STORE_AWS_DEFAULT_REGION
            optional: true
          - configMapName: tessvet
            configMapNameParameter:
              runtimeValue:
                constant: tessvet
            keyToEnv:
            - configMapKey: MLFLOW_TRACKING_URI
              envVar: MLFLOW_TRACKING_URI
            optional: false
          emptyDirMounts:
          - mountPath: /tmp
            volumeName: tmp
          - medium: Memory
            mountPath: /dev/shm
            sizeLimit: 1Gi
            volumeName: shared-memory
          podMetadata:
            labels:
              app.kubernetes.io/name: tessvet-task
          secretAsEnv:
          - keyToEnv:
            - envVar: TESSVET_STORE_AWS_ACCESS_KEY_ID
              secretKey: AWS_ACCESS_KEY_ID
            - envVar: TESSVET_STORE_AWS_SECRET_ACCESS_KEY
              secretKey: AWS_SECRET_ACCESS_KEY
            optional: true
            secretName: tessvet-s3
            secretNameParameter:
              runtimeValue:
                constant: tessvet-s3
          securityContext:
            runAsGroup: '10001'
            runAsNonRoot: true
            runAsUser: '10001'
        exec-write-catalogue:
          configMapAsEnv:
          - configMapName: tessvet
            configMapNameParameter:
              runtimeValue:
                constant: tessvet
            keyToEnv:
            - configMapKey: AWS_ENDPOINT_URL
              envVar: TESSVET_STORE_AWS_ENDPOINT_URL
            - configMapKey: AWS_DEFAULT_REGION
              envVar: TESSVET_STORE_AWS_DEFAULT_REGION
            optional: true
          - configMapName: tessvet
            configMapNameParameter:
              runtimeValue:
                constant: tessvet
            keyToEnv:
            - configMapKey: MLFLOW_TRACKING_URI
              envVar: MLFLOW_TRACKING_URI
            optional: false
          emptyDirMounts:
          - mountPath: /tmp
            volumeName: tmp
          - medium: Memory
            mountPath: /dev/shm
            sizeLimit: 1Gi
            volumeName: shared-memory
          podMetadata:
            labels:
              app.kubernetes.io/name: tessvet-task
          secretAsEnv:
          - keyToEnv:
            - envVar: TESSVET_STORE_AWS_ACCESS_KEY_ID
              secretKey: AWS_ACCESS_KEY_ID
            - envVar: TESSVET_STORE_AWS_SECRET_ACCESS_KEY
              secretKey: AWS_SECRET_ACCESS_KEY
            optional: true
            secretName: tessvet-s3
            secretNameParameter:
              runtimeValue:
                constant: tessvet-s3
          securityContext:
            runAsGroup: '10001'
            runAsNonRoot: true
            runAsUser: '10001'
