# PIPELINE DEFINITION
# Name: tessvet-update
# Description: Fetch and classify every released TESS sector that has no complete catalogue. The defaults do the newest sector, and later each new one. Example: first_sector 100 also does those from 100 on.
# Inputs:
#    archive: str [Default: '']
#    bucket_endpoint: str [Default: '']
#    connections: int [Default: 8.0]
#    download_attempts: int [Default: 5.0]
#    download_timeout_seconds: float [Default: 60.0]
#    first_sector: int [Default: 0.0]
#    keep_raw_sectors: int [Default: -1.0]
#    model: str [Default: 'models:/tessvet@champion']
#    multi_sector: bool [Default: False]
#    rescore: bool [Default: False]
#    shard_count: int [Default: 4.0]
#    store: str [Default: 's3://tessvet/store']
# Outputs:
#    Output: str
components:
  comp-begin-update:
    executorLabel: exec-begin-update
    inputDefinitions:
      parameters:
        form:
          parameterType: STRING
    outputDefinitions:
      parameters:
        Output:
          parameterType: LIST
  comp-check-update-form:
    executorLabel: exec-check-update-form
    inputDefinitions:
      parameters:
        archive:
          parameterType: STRING
        bucket_endpoint:
          parameterType: STRING
        connections:
          parameterType: NUMBER_INTEGER
        download_attempts:
          parameterType: NUMBER_INTEGER
        download_timeout_seconds:
          parameterType: NUMBER_DOUBLE
        first_sector:
          parameterType: NUMBER_INTEGER
        keep_raw_sectors:
          parameterType: NUMBER_INTEGER
        model:
          parameterType: STRING
        multi_sector:
          parameterType: BOOLEAN
        rescore:
          parameterType: BOOLEAN
        shard_count:
          parameterType: NUMBER_INTEGER
        store:
          parameterType: STRING
    outputDefinitions:
      parameters:
        Output:
          parameterType: STRING
  comp-condition-3:
    dag:
      tasks:
        fail:
          cachingOptions: {}
          componentRef:
            name: comp-fail
          inputs:
            parameters:
              shards:
                componentInputParameter: pipelinechannel--plan-update-Output
          retryPolicy:
            backoffDuration: 10s
            backoffFactor: 2.0
            backoffMaxDuration: 2592000s
            maxRetryCount: 2
            policy: POLICY_ON_ERROR
          taskInfo:
            name: Say why it failed
    inputDefinitions:
      parameters:
        pipelinechannel--finish-update-Output:
          parameterType: STRING
        pipelinechannel--plan-update-Output:
          parameterType: LIST
  comp-fail:
    executorLabel: exec-fail
    inputDefinitions:
      parameters:
        shards:
          parameterType: LIST
  comp-fetch-shard:
    executorLabel: exec-fetch-shard
    inputDefinitions:
      parameters:
        shard:
          parameterType: STRING
  comp-finish-update:
    executorLabel: exec-finish-update
    inputDefinitions:
      parameters:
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
  comp-for-loop-1:
    dag:
      tasks:
        fetch-shard:
          cachingOptions: {}
          componentRef:
            name: comp-fetch-shard
          inputs:
            parameters:
              shard:
                componentInputParameter: pipelinechannel--begin-update-Output-loop-item
          retryPolicy:
            backoffDuration: 10s
            backoffFactor: 2.0
            backoffMaxDuration: 2592000s
            maxRetryCount: 2
            policy: POLICY_ALWAYS
          taskInfo:
            name: Download one shard
    inputDefinitions:
      parameters:
        pipelinechannel--begin-update-Output:
          parameterType: LIST
        pipelinechannel--begin-update-Output-loop-item:
          parameterType: STRING
  comp-for-loop-2:
    dag:
      tasks:
        preprocess-update-shard:
          cachingOptions: {}
          componentRef:
            name: comp-preprocess-update-shard
          inputs:
            parameters:
              shard:
                componentInputParameter: pipelinechannel--plan-update-Output-loop-item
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
        pipelinechannel--plan-update-Output:
          parameterType: LIST
        pipelinechannel--plan-update-Output-loop-item:
          parameterType: STRING
  comp-plan-update:
    executorLabel: exec-plan-update
    inputDefinitions:
      parameters:
        shards:
          parameterType: LIST
    outputDefinitions:
      parameters:
        Output:
          parameterType: LIST
  comp-preprocess-update-shard:
    executorLabel: exec-preprocess-update-shard
    inputDefinitions:
      parameters:
        shard:
          parameterType: STRING
deploymentSpec:
  executors:
    exec-begin-update:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - begin_update
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef begin_update(form: str) -> list[str]:\n    \"\"\"Find the search\
          \ runs that are due, and pin the model.\"\"\"\n    from tessvet.stages.pipeline\
          \ import update\n\n    return update.find_due_runs(form)\n\n"
        image: localhost/tessvet:0.2.0
        resources:
          cpuLimit: 1.0
          cpuRequest: 0.25
          memoryLimit: 2.147483648
          memoryRequest: 0.536870912
          resourceCpuLimit: '1'
          resourceCpuRequest: 250m
          resourceMemoryLimit: 2Gi
          resourceMemoryRequest: 512Mi
    exec-check-update-form:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - check_update_form
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef check_update_form(\n    first_sector: int,\n    multi_sector:\
          \ bool,\n    rescore: bool,\n    model: str,\n    keep_raw_sectors: int,\n\
          \    store: str,\n    shard_count: int,\n    connections: int,\n    download_timeout_seconds:\
          \ float,\n    download_attempts: int,\n    archive: str,\n    bucket_endpoint:\
          \ str,\n) -> str:\n    \"\"\"Check every field.\"\"\"\n    fields = dict(locals())\n\
          \    from tessvet.stages.pipeline import update\n\n    return update.check_form(fields)\n\
          \n"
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
    exec-fail:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - fail
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef fail(shards: list[str]) -> None:\n    \"\"\"Fail the pipeline's\
          \ run. It is a step of its own because a step that fails loses its artifacts.\"\
          \"\"\n    from tessvet.stages.pipeline import update\n\n    update.fail(shards)\n\
          \n"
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
    exec-fetch-shard:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - fetch_shard
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef fetch_shard(shard: str) -> None:\n    \"\"\"Download one shard's\
          \ stars.\"\"\"\n    from tessvet.stages.pipeline import update\n\n    update.download(shard)\n\
          \n"
        image: localhost/tessvet:0.2.0
        resources:
          cpuLimit: 1.0
          cpuRequest: 0.25
          memoryLimit: 2.147483648
          memoryRequest: 0.536870912
          resourceCpuLimit: '1'
          resourceCpuRequest: 250m
          resourceMemoryLimit: 2Gi
          resourceMemoryRequest: 512Mi
    exec-finish-update:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - finish_update
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef finish_update(\n    shards: list[str],\n    summary: Output[Markdown],\n\
          \    report: Output[HTML],\n    catalogue: Output[Artifact],\n    files:\
          \ Output[Artifact],\n    counts: Output[Metrics],\n) -> str:\n    \"\"\"\
          Score, publish the catalogues and show them. Returns the outcome.\"\"\"\n\
          \    from tessvet.stages.pipeline import artifacts, update\n\n    return\
          \ update.publish(shards, artifacts.CatalogueArtifacts(summary, report, catalogue,\
          \ files, counts))\n\n"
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
    exec-plan-update:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - plan_update
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef plan_update(shards: list[str]) -> list[str]:\n    \"\"\"Match\
          \ each run's TCEs to the fetched files.\"\"\"\n    from tessvet.stages.pipeline\
          \ import update\n\n    return update.match_files(shards)\n\n"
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
    exec-preprocess-update-shard:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - preprocess_update_shard
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef preprocess_update_shard(shard: str) -> None:\n    \"\"\"Make\
          \ the views of one shard's stars.\"\"\"\n    from tessvet.stages.pipeline\
          \ import update\n\n    update.measure(shard)\n\n"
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
pipelineInfo:
  description: 'Fetch and classify every released TESS sector that has no complete
    catalogue. The defaults do the newest sector, and later each new one. Example:
    first_sector 100 also does those from 100 on.'
  name: tessvet-update
root:
  dag:
    outputs:
      parameters:
        Output:
          valueFromParameter:
            outputParameterKey: Output
            producerSubtask: finish-update
    tasks:
      begin-update:
        cachingOptions: {}
        componentRef:
          name: comp-begin-update
        dependentTasks:
        - check-update-form
        inputs:
          parameters:
            form:
              taskOutputParameter:
                outputParameterKey: Output
                producerTask: check-update-form
        retryPolicy:
          backoffDuration: 10s
          backoffFactor: 2.0
          backoffMaxDuration: 2592000s
          maxRetryCount: 2
          policy: POLICY_ALWAYS
        taskInfo:
          name: Find new sectors
      check-update-form:
        cachingOptions: {}
        componentRef:
          name: comp-check-update-form
        inputs:
          parameters:
            archive:
              componentInputParameter: archive
            bucket_endpoint:
              componentInputParameter: bucket_endpoint
            connections:
              componentInputParameter: connections
            download_attempts:
              componentInputParameter: download_attempts
            download_timeout_seconds:
              componentInputParameter: download_timeout_seconds
            first_sector:
              componentInputParameter: first_sector
            keep_raw_sectors:
              componentInputParameter: keep_raw_sectors
            model:
              componentInputParameter: model
            multi_sector:
              componentInputParameter: multi_sector
            rescore:
              componentInputParameter: rescore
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
      condition-3:
        componentRef:
          name: comp-condition-3
        dependentTasks:
        - finish-update
        - plan-update
        inputs:
          parameters:
            pipelinechannel--finish-update-Output:
              taskOutputParameter:
                outputParameterKey: Output
                producerTask: finish-update
            pipelinechannel--plan-update-Output:
              taskOutputParameter:
                outputParameterKey: Output
                producerTask: plan-update
        taskInfo:
          name: If a sector failed
        triggerPolicy:
          condition: inputs.parameter_values['pipelinechannel--finish-update-Output']
            == 'failed'
      finish-update:
        cachingOptions: {}
        componentRef:
          name: comp-finish-update
        dependentTasks:
        - for-loop-2
        - plan-update
        inputs:
          parameters:
            shards:
              taskOutputParameter:
                outputParameterKey: Output
                producerTask: plan-update
        retryPolicy:
          backoffDuration: 10s
          backoffFactor: 2.0
          backoffMaxDuration: 2592000s
          maxRetryCount: 2
          policy: POLICY_ALWAYS
        taskInfo:
          name: Score and show the results
      for-loop-1:
        componentRef:
          name: comp-for-loop-1
        dependentTasks:
        - begin-update
        inputs:
          parameters:
            pipelinechannel--begin-update-Output:
              taskOutputParameter:
                outputParameterKey: Output
                producerTask: begin-update
        parameterIterator:
          itemInput: pipelinechannel--begin-update-Output-loop-item
          items:
            inputParameter: pipelinechannel--begin-update-Output
        taskInfo:
          name: Download the files
      for-loop-2:
        componentRef:
          name: comp-for-loop-2
        dependentTasks:
        - plan-update
        inputs:
          parameters:
            pipelinechannel--plan-update-Output:
              taskOutputParameter:
                outputParameterKey: Output
                producerTask: plan-update
        parameterIterator:
          itemInput: pipelinechannel--plan-update-Output-loop-item
          items:
            inputParameter: pipelinechannel--plan-update-Output
        taskInfo:
          name: Measure the signals
      plan-update:
        cachingOptions: {}
        componentRef:
          name: comp-plan-update
        dependentTasks:
        - begin-update
        - for-loop-1
        inputs:
          parameters:
            shards:
              taskOutputParameter:
                outputParameterKey: Output
                producerTask: begin-update
        retryPolicy:
          backoffDuration: 10s
          backoffFactor: 2.0
          backoffMaxDuration: 2592000s
          maxRetryCount: 2
          policy: POLICY_ALWAYS
        taskInfo:
          name: Match TCEs to files
  inputDefinitions:
    parameters:
      archive:
        defaultValue: ''
        description: Type the URL of a mirror of the archive, or nothing for MAST.
        isOptional: true
        parameterType: STRING
      bucket_endpoint:
        defaultValue: ''
        description: Type the URL of an S3 server with a copy of MAST's public bucket,
          or nothing.
        isOptional: true
        parameterType: STRING
      connections:
        defaultValue: 8.0
        description: Type how many downloads run at a time over all pods, from 1 to
          32.
        isOptional: true
        parameterType: NUMBER_INTEGER
      download_attempts:
        defaultValue: 5.0
        description: Type how often a download is tried, at least 1.
        isOptional: true
        parameterType: NUMBER_INTEGER
      download_timeout_seconds:
        defaultValue: 60.0
        description: Type how long a connection may be silent, above 0.
        isOptional: true
        parameterType: NUMBER_DOUBLE
      first_sector:
        defaultValue: 0.0
        description: Type the first sector to do, at about 7 GB each, or 0 for the
          store's starting sector.
        isOptional: true
        parameterType: NUMBER_INTEGER
      keep_raw_sectors:
        defaultValue: -1.0
        description: Type how many of the newest sectors keep their downloads, or
          -1 for all.
        isOptional: true
        parameterType: NUMBER_INTEGER
      model:
        defaultValue: models:/tessvet@champion
        description: Type models:/tessvet@champion, a version such as models:/tessvet/3,
          an s3:// folder, or bundled.
        isOptional: true
        parameterType: STRING
      multi_sector:
        defaultValue: false
        description: Type true to add the multi-sector runs, which can take hundreds
          of GB.
        isOptional: true
        parameterType: BOOLEAN
      rescore:
        defaultValue: false
        description: Type true to score finished sectors again, from first_sector
          on.
        isOptional: true
        parameterType: BOOLEAN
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
        exec-begin-update:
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
        exec-check-update-form:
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
        exec-fail:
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
        exec-fetch-shard:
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
        exec-finish-update:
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
        exec-plan-update:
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
        exec-preprocess-update-shard:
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
    pipelineConfig:
      activeDeadlineSeconds: 82800
